/* The text that enters a match: the server's commands, and the colour that a player joins with. */
#include "common/games/arena/rules.h"

#include <pawl/text.h>

#include <string.h>

typedef enum command_kind {
    COMMAND_NONE,
    COMMAND_START,
    COMMAND_SAY
} command_kind;

static bool is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static pawl_bytes trim(pawl_bytes bytes) {
    while (bytes.size > 0 && is_blank(bytes.data[0])) {
        bytes = (pawl_bytes){bytes.data + 1, bytes.size - 1};
    }
    while (bytes.size > 0 && is_blank(bytes.data[bytes.size - 1])) {
        bytes.size--;
    }
    return bytes;
}

/* All the bytes are one line, so that a '#' in them starts no comment. */
static pawl_text open_line(pawl_bytes bytes, pawl_error *error) {
    pawl_text text = pawl_text_open(NULL, (pawl_bytes){0}, error);
    text.line = trim(bytes);
    return text;
}

/* Leaves what is to be said in `text`. */
static command_kind read_command(pawl_text *text) {
    if (pawl_text_take(text, "say")) {
        return COMMAND_SAY;
    }
    if (!pawl_text_take(text, "start")) {
        pawl_text_expected(text, "'say TEXT' or 'start'");
    }
    pawl_text_next_line(text);
    return text->result == PAWL_OK ? COMMAND_START : COMMAND_NONE;
}

pawl_result pawl_arena_parse_command(const char *text, uint8_t *bytes, uint32_t *size,
                                     pawl_error *error) {
    const pawl_bytes command = trim((pawl_bytes){(const uint8_t *)text, strlen(text)});
    pawl_text reader = open_line(command, error);
    if (read_command(&reader) == COMMAND_NONE) {
        return reader.result;
    }
    if (reader.line.size >= ARENA_NOTICE_BYTES || command.size > PAWL_MAX_COMMAND_BYTES) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED, "'say' takes at most %d bytes of text",
                         ARENA_NOTICE_BYTES - 1);
    }
    memcpy(bytes, command.data, command.size);
    *size = (uint32_t)command.size;
    return PAWL_OK;
}

void pawl_arena_take_commands(arena_rules *rules, const pawl_record *record) {
    for (uint32_t i = 0; i < record->command_count; i++) {
        pawl_step_reject(rules->context, &record->commands[i]); /* only the server gives orders */
    }
    for (uint32_t i = 0; i < record->server_command_count; i++) {
        pawl_text text = open_line(record->server_commands[i], NULL);
        const command_kind kind = read_command(&text);
        if (kind == COMMAND_SAY) {
            pawl_text_rest(&text, rules->match->notice, sizeof rules->match->notice);
            rules->match->notice_ns = ARENA_NOTICE_NS;
        } else if (kind == COMMAND_START && rules->match->phase == ARENA_PHASE_LOBBY) {
            pawl_arena_start_countdown(rules);
        }
    }
}

static uint32_t read_hex_color(pawl_bytes word) {
    enum {
        DIGITS = 6
    };
    if (word.size != DIGITS + (size_t)(word.size > 0 && word.data[0] == '#')) {
        return 0;
    }
    uint32_t rgb = 0;
    for (size_t i = word.size - DIGITS; i < word.size; i++) {
        const uint32_t digit = (uint32_t)word.data[i] - '0';
        const uint32_t letter = ((uint32_t)word.data[i] | ('a' - 'A')) - 'a';
        if (digit >= 10 && letter >= 6) {
            return 0;
        }
        rgb = rgb << 4 | (digit < 10 ? digit : 10 + letter);
    }
    return ARENA_COLOR_CHOSEN | rgb;
}

uint32_t pawl_arena_read_color(pawl_bytes data) {
    static const struct {
        const char *name;
        uint32_t rgb;
    } colors[] = {{"red", 0xFF5147},    {"orange", 0xFF8534}, {"yellow", 0xFFD23F},
                  {"green", 0x5CF279},  {"cyan", 0x2EE6FF},   {"blue", 0x4D9BFF},
                  {"purple", 0xB57BFF}, {"pink", 0xFF6EF0},   {"white", 0xFFFFFF}};
    pawl_text text = open_line(data, NULL);
    for (uint32_t i = 0; i < PAWL_COUNT(colors); i++) {
        if (pawl_text_take(&text, colors[i].name)) {
            return ARENA_COLOR_CHOSEN | colors[i].rgb;
        }
    }
    return read_hex_color(text.line);
}
