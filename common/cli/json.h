/* JSON Lines on cJSON, whose own numbers are doubles and would round a 64-bit integer.
 *
 * The `add` functions take an object and a key, or an array and NULL. They accept a NULL parent,
 * so that a failed allocation needs no check until pawl_json_write. */
#ifndef PAWL_CLI_JSON_H
#define PAWL_CLI_JSON_H

#include <pawl/record.h>

#include <cJSON.h>
#include <stdio.h>

enum {
    PAWL_HASH_TEXT_BYTES = 17
};

/* Writes 16 lower-case hex digits, and returns `text`. */
const char *pawl_hash_format(uint64_t hash, char text[PAWL_HASH_TEXT_BYTES]);

/* Starts {"event": name}. */
cJSON *pawl_json_event(const char *name);

void pawl_json_add_u64(cJSON *parent, const char *key, uint64_t value);
void pawl_json_add_i64(cJSON *parent, const char *key, int64_t value);
void pawl_json_add_double(cJSON *parent, const char *key, double value);
void pawl_json_add_hash(cJSON *parent, const char *key, uint64_t hash);
void pawl_json_add_bool(cJSON *parent, const char *key, bool value);
void pawl_json_add_null(cJSON *parent, const char *key);

/* NULL gives null. Bytes that are not UTF-8, as a path may have, become '?'. */
void pawl_json_add_string(cJSON *parent, const char *key, const char *text);

/* These return the new, empty child. */
cJSON *pawl_json_add_object(cJSON *parent, const char *key);
cJSON *pawl_json_add_array(cJSON *parent, const char *key);

/* A list of {slot, id, name, place, score}. An id is written like a hash. */
void pawl_json_add_results(cJSON *parent, const char *key, const pawl_player_result *results,
                           uint32_t count);

/* Writes one line, flushes it, and frees `line`. Returns false if the line did not get out. */
bool pawl_json_write(FILE *stream, cJSON *line);

#endif
