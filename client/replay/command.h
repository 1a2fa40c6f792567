/* What the commands of pawl-replay share. */
#ifndef PAWL_REPLAY_COMMAND_H
#define PAWL_REPLAY_COMMAND_H

#include "common/cli/cli.h"

#include <pawl/replay.h>

typedef struct pawl_replay_request {
    pawl_replay_reader *reader; /* just opened */
    const pawl_replay_info *info;
    const pawl_game *game; /* NULL if the command can do without, and has to */
    const pawl_log *log;
    uint64_t from_tick;
    uint64_t to_tick;
    uint32_t rollback_ticks;

    /* The last JSON line, for the command to fill in. NULL if the output is for people. */
    cJSON *summary;
} pawl_replay_request;

/* Adds `build` and `content`. */
void pawl_replay_add_origin(cJSON *summary, const pawl_match_header *header);
void pawl_replay_print_content(const pawl_match_header *header);

/* Shows how the match ended. `end` is NULL for an incomplete replay. */
void pawl_replay_add_ending(cJSON *summary, const pawl_replay_entry *end);
void pawl_replay_print_ending(const pawl_replay_entry *end);

/* Writes two digits for each byte and a final zero, and returns `text`. */
const char *pawl_replay_format_hex(pawl_bytes bytes, char *text);

/* Each reports what is whole before it fails. */
pawl_result pawl_replay_run_info(const pawl_replay_request *request, pawl_error *error);
pawl_result pawl_replay_run_verify(const pawl_replay_request *request, pawl_error *error);
pawl_result pawl_replay_run_dump(const pawl_replay_request *request, pawl_error *error);
pawl_result pawl_replay_run_synctest(const pawl_replay_request *request, pawl_error *error);

#endif
