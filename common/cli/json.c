/* Builds and writes JSON lines. */
#include "common/cli/json.h"

#include "common/base/text.h"

#include <inttypes.h>

enum {
    INTEGER_TEXT_BYTES = 21, /* 20 digits, or a sign and 19 */
    MAX_CHARACTER_BYTES = 4  /* in UTF-8 */
};

const char *pawl_hash_format(uint64_t hash, char text[PAWL_HASH_TEXT_BYTES]) {
    snprintf(text, PAWL_HASH_TEXT_BYTES, "%016" PRIx64, hash);
    return text;
}

static cJSON *add(cJSON *parent, const char *key, cJSON *item) {
    if (key != NULL ? cJSON_AddItemToObject(parent, key, item)
                    : cJSON_AddItemToArray(parent, item)) {
        return item;
    }
    cJSON_Delete(item);
    return NULL;
}

cJSON *pawl_json_event(const char *name) {
    cJSON *line = cJSON_CreateObject();
    pawl_json_add_string(line, "event", name);
    return line;
}

void pawl_json_add_u64(cJSON *parent, const char *key, uint64_t value) {
    char text[INTEGER_TEXT_BYTES];
    snprintf(text, sizeof text, "%" PRIu64, value);
    add(parent, key, cJSON_CreateRaw(text));
}

void pawl_json_add_i64(cJSON *parent, const char *key, int64_t value) {
    char text[INTEGER_TEXT_BYTES];
    snprintf(text, sizeof text, "%" PRId64, value);
    add(parent, key, cJSON_CreateRaw(text));
}

void pawl_json_add_double(cJSON *parent, const char *key, double value) {
    add(parent, key, cJSON_CreateNumber(value));
}

void pawl_json_add_hash(cJSON *parent, const char *key, uint64_t hash) {
    char text[PAWL_HASH_TEXT_BYTES];
    pawl_json_add_string(parent, key, pawl_hash_format(hash, text));
}

void pawl_json_add_bool(cJSON *parent, const char *key, bool value) {
    add(parent, key, cJSON_CreateBool(value));
}

void pawl_json_add_null(cJSON *parent, const char *key) {
    add(parent, key, cJSON_CreateNull());
}

/* The bytes of the character at `text`, or 0 if there is none. */
static size_t character_size(const char *text) {
    if ((unsigned char)text[0] < 0x80) {
        return 1;
    }
    for (size_t size = 2; size <= MAX_CHARACTER_BYTES && text[size - 1] != '\0'; size++) {
        if (pawl_text_is_plain(text, size)) {
            return size;
        }
    }
    return 0;
}

/* cJSON copies bytes as they are, and one stray byte makes a reader refuse the whole line. */
static void replace_stray_bytes(char *text) {
    while (*text != '\0') {
        size_t size = character_size(text);
        if (size == 0) {
            *text++ = '?';
        }
        text += size;
    }
}

void pawl_json_add_string(cJSON *parent, const char *key, const char *text) {
    cJSON *item = add(parent, key, text != NULL ? cJSON_CreateString(text) : cJSON_CreateNull());
    if (item != NULL && text != NULL) {
        replace_stray_bytes(item->valuestring);
    }
}

cJSON *pawl_json_add_object(cJSON *parent, const char *key) {
    return add(parent, key, cJSON_CreateObject());
}

cJSON *pawl_json_add_array(cJSON *parent, const char *key) {
    return add(parent, key, cJSON_CreateArray());
}

void pawl_json_add_results(cJSON *parent, const char *key, const pawl_player_result *results,
                           uint32_t count) {
    cJSON *list = pawl_json_add_array(parent, key);
    for (uint32_t i = 0; i < count; i++) {
        cJSON *item = pawl_json_add_object(list, NULL);
        pawl_json_add_u64(item, "slot", results[i].slot);
        pawl_json_add_hash(item, "id", results[i].id);
        pawl_json_add_string(item, "name", results[i].name);
        pawl_json_add_u64(item, "place", results[i].place);
        pawl_json_add_i64(item, "score", results[i].score);
    }
}

bool pawl_json_write(FILE *stream, cJSON *line) {
    char *text = cJSON_PrintUnformatted(line);
    bool is_written = text != NULL && fprintf(stream, "%s\n", text) > 0 && fflush(stream) == 0;
    cJSON_free(text);
    cJSON_Delete(line);
    return is_written;
}
