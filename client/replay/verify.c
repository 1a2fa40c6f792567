/* pawl-replay verify: simulates the match again, and says how far it agrees with the file. */
#include "client/replay/command.h"

#include <inttypes.h>

static void add_verdict(cJSON *summary, const pawl_replay_verdict *verdict, pawl_result result) {
    pawl_json_add_u64(summary, "ticks", verdict->tick);
    pawl_json_add_hash(summary, "hash", verdict->hash);
    pawl_json_add_u64(summary, "keyframes", verdict->keyframe_count);
    if (result == PAWL_ERROR_MISMATCH) {
        pawl_json_add_u64(summary, "first_bad_tick", verdict->first_bad_tick);
    } else {
        pawl_json_add_null(summary, "first_bad_tick");
    }
}

static void print_verdict(const pawl_replay_verdict *verdict, uint64_t start_tick,
                          pawl_result result) {
    if (result == PAWL_OK || verdict->tick > start_tick) {
        printf("Ticks %" PRIu64 " to %" PRIu64 " agree, and end on the hash %016" PRIx64 ".\n",
               start_tick, verdict->tick, verdict->hash);
    }
    if (result == PAWL_OK && !verdict->is_complete) {
        printf("The replay is incomplete: the file stops after tick %" PRIu64 ".\n", verdict->tick);
    }
    if (result == PAWL_ERROR_MISMATCH) {
        printf("The first bad tick is %" PRIu64 ".\n", verdict->first_bad_tick);
    }
}

pawl_result pawl_replay_run_verify(const pawl_replay_request *request, pawl_error *error) {
    pawl_replay_verdict verdict;
    const pawl_result result = pawl_replay_verify(request->reader, request->game, &verdict, error);
    const pawl_replay_entry *end = NULL;
    if (verdict.is_complete) {
        (void)pawl_replay_next(request->reader, &end, NULL); /* the end repeats */
    }
    if (request->summary != NULL) {
        add_verdict(request->summary, &verdict, result);
        pawl_replay_add_origin(request->summary, &request->info->header);
        pawl_replay_add_ending(request->summary, end);
    } else {
        print_verdict(&verdict, request->info->start_tick, result);
        pawl_replay_print_ending(result == PAWL_OK ? end : NULL);
    }
    return result;
}
