/* Reads a file of bindings with inih.
 *
 * inih's buffer holds a line of 200 bytes, and its handler learns no line number. So it is fed tidy
 * lines one by one, and gets the rest of a long one as continuation lines. */
#include "client/window/bindings_file.h"

#include "common/cli/lines.h"

#include <SDL_stdinc.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

typedef struct reader {
    pawl_bindings_file *file;
    pawl_lines lines;
    const char *rest; /* of the current line */
    uint32_t section_number;
    bool awaits_handler; /* still set at the next line if inih made nothing of this one */
    pawl_result result;
    pawl_error *error;
} reader;

static bool fail(reader *in, uint32_t number, const char *cause) {
    const pawl_lines place = {.path = in->lines.path, .number = number};
    in->result = pawl_lines_fail(&place, in->error, "%s", cause);
    return false;
}

/* Drops a comment that starts with ';', and all but one of each run of spaces. */
static char *squeeze(char *line) {
    size_t size = 0;
    for (const char *from = line; *from != 0; from++) {
        const bool starts_word = size == 0 || line[size - 1] == ' ';
        if (starts_word && *from == ';') {
            break;
        }
        if (!starts_word || *from != ' ') {
            line[size++] = *from;
        }
    }
    line[size] = 0;
    return line;
}

static bool start_line(reader *in) {
    char *line = pawl_lines_next(&in->lines);
    if (line == NULL) {
        return false;
    }
    in->rest = squeeze(line);
    const char *bracket = line[0] == '[' ? strchr(line, ']') : NULL;
    in->awaits_handler = line[0] != 0 && bracket == NULL;
    if (bracket != NULL) {
        in->section_number = in->lines.number;
        if (bracket[1 + strspn(bracket + 1, " ")] != 0) {
            return fail(in, in->lines.number, "a [section] needs a line of its own");
        }
    }
    return true;
}

static char *feed(char *buffer, int buffer_bytes, void *user) {
    reader *in = user;
    if (in->result == PAWL_OK && in->awaits_handler) {
        fail(in, in->lines.number, "expected ACTION = WORDS, [GAME] or [GAME player N]");
    }
    if (in->result != PAWL_OK || (*in->rest == 0 && !start_line(in))) {
        return NULL;
    }
    size_t size = SDL_min(strlen(in->rest), (size_t)buffer_bytes - 2);
    size_t cut = size;
    while (cut > 0 && in->rest[cut] != 0 && in->rest[cut] != ' ') {
        cut--;
    }
    if (cut == 0 && size > 0) {
        fail(in, in->lines.number, "a word is too long");
        return NULL;
    }
    SDL_strlcpy(buffer, in->rest, cut + 1);
    in->rest += cut; /* to a space, which marks a continuation */
    return buffer;
}

static bool read_section(reader *in, const char *section, pawl_bindings_line *line) {
    char copy[2 * PAWL_NAME_BYTES];
    SDL_strlcpy(copy, section, sizeof copy);
    char *rest = copy;
    const char *game = pawl_line_next_word(&rest);
    if (in->section_number == 0) {
        return fail(in, line->number, "name the game first, in a section such as [arena]");
    }
    bool is_sound =
        game != NULL && SDL_strlcpy(line->game, game, sizeof line->game) < sizeof line->game;
    if (is_sound && *rest != 0) {
        is_sound = SDL_strncasecmp(rest, "player", strlen("player")) == 0;
        rest += is_sound ? strlen("player") : 0;
        const char *number = pawl_line_next_word(&rest);
        line->player = number != NULL && number[1] == 0 ? (uint32_t)(number[0] - '0') : 0;
        is_sound = is_sound && *rest == 0 && line->player >= 1 && line->player <= PAWL_MAX_PERSONS;
    }
    return is_sound ||
           fail(in, in->section_number, "expected [GAME] or [GAME player N], with N from 1 to 4");
}

static bool add_line(reader *in, const char *section, const char *action) {
    pawl_bindings_file *file = in->file;
    if (file->count == PAWL_MAX_BINDINGS_LINES) {
        return fail(in, in->lines.number, "the file has too many bindings");
    }
    if ((file->count & (file->count - 1)) == 0) { /* the room doubles at each power of two */
        pawl_bindings_line *grown =
            realloc(file->lines, (2 * (size_t)file->count + 1) * sizeof *grown);
        if (grown == NULL) {
            return fail(in, in->lines.number, "no memory for the bindings");
        }
        file->lines = grown;
    }
    pawl_bindings_line *line = &file->lines[file->count++];
    *line = (pawl_bindings_line){.number = in->lines.number, .section_number = in->section_number};
    if (SDL_strlcpy(line->action, action, sizeof line->action) >= sizeof line->action) {
        return fail(in, line->number, "no action has so long a name");
    }
    return read_section(in, section, line);
}

static int handle(void *user, const char *section, const char *name, const char *value) {
    reader *in = user;
    const bool is_new = in->awaits_handler || in->file->count == 0;
    in->awaits_handler = false;
    if (is_new && !add_line(in, section, name)) {
        return 0;
    }
    char *words = in->file->lines[in->file->count - 1].words;
    SDL_strlcat(words, " ", PAWL_BINDINGS_LINE_BYTES);
    return SDL_strlcat(words, value, PAWL_BINDINGS_LINE_BYTES) < PAWL_BINDINGS_LINE_BYTES ||
           fail(in, in->lines.number, "too many words");
}

pawl_result pawl_bindings_file_open(pawl_bindings_file *file, const char *path, pawl_error *error) {
    *file = (pawl_bindings_file){.path = path};
    reader in = {.file = file, .rest = "", .error = error};
    in.result = pawl_lines_open(&in.lines, path, error);
    if (in.result == PAWL_OK && ini_parse_stream(feed, &in, handle, &in) != 0 &&
        in.result == PAWL_OK) {
        fail(&in, in.lines.number, "this is not an INI file");
    }
    pawl_lines_close(&in.lines);
    return in.result;
}

void pawl_bindings_file_close(pawl_bindings_file *file) {
    free(file->lines);
    *file = (pawl_bindings_file){0};
}
