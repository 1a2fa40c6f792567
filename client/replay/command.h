/* What the commands of pawl-replay share. */
#ifndef PAWL_REPLAY_COMMAND_H
#define PAWL_REPLAY_COMMAND_H

#include "common/cli/cli.h"

#include <pawl/replay.h>

typedef struct pawl_replay_request {
    pawl_replay_reader *reader; /* just opened */
    const pawl_replay_info *info;
    const pawl_game *game; /* NULL for a command that simulates nothing */
    uint64_t from_tick;
    uint64_t to_tick;
    uint32_t rollback_ticks;

    /* The last JSON line, for the command to fill in. NULL if the output is for people. */
    cJSON *summary;
} pawl_replay_request;

/* Each reports what is whole before it fails. */
pawl_result pawl_replay_run_info(const pawl_replay_request *request, pawl_error *error);
pawl_result pawl_replay_run_verify(const pawl_replay_request *request, pawl_error *error);
pawl_result pawl_replay_run_dump(const pawl_replay_request *request, pawl_error *error);
pawl_result pawl_replay_run_synctest(const pawl_replay_request *request, pawl_error *error);

#endif
