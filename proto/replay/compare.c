/* Comparing a sim with what a replay says. */
#include "proto/replay/compare.h"

#include "proto/replay/metadata.h"

#include <inttypes.h>
#include <string.h>

pawl_result pawl_replay_compare_hash(const pawl_sim *sim, uint64_t recorded, pawl_error *error) {
    const uint64_t computed = pawl_state_hash(pawl_sim_state(sim));
    if (computed != recorded) {
        return pawl_fail(error, PAWL_ERROR_MISMATCH,
                         "tick %" PRIu64 " differs: the replay has the hash %016" PRIx64
                         ", and the game computes %016" PRIx64,
                         pawl_sim_tick(sim), recorded, computed);
    }
    return PAWL_OK;
}

pawl_result pawl_replay_compare_step(pawl_sim *sim, const pawl_replay_entry *entry,
                                     pawl_error *error) {
    pawl_error cause;
    if (pawl_sim_step(sim, entry->record, &cause) != PAWL_OK) {
        return pawl_fail(error, PAWL_ERROR_MISMATCH, "tick %" PRIu64 " cannot run: %s", entry->tick,
                         cause.message);
    }
    return pawl_replay_compare_hash(sim, entry->hash, error);
}

static bool has_results(const pawl_state *state, const pawl_replay_entry *end) {
    uint32_t count = 0;
    const pawl_player_result *results = pawl_state_results(state, &count);
    return count == end->result_count &&
           (count == 0 || memcmp(results, end->results, count * sizeof *results) == 0);
}

/* A host may end a match that its game has not, for any reason but that it is finished. */
static const char *find_ending_difference(const pawl_state *state, const pawl_replay_entry *end) {
    const pawl_end_reason reason = pawl_replay_reason_of(state);
    if (reason == PAWL_END_NONE ? end->reason == PAWL_END_FINISHED
                                : end->reason != (uint32_t)reason) {
        return "another reason";
    }
    if (reason != PAWL_END_NONE && strcmp(end->text, pawl_state_end_text(state)) != 0) {
        return "another text";
    }
    return has_results(state, end) ? NULL : "other results";
}

pawl_result pawl_replay_compare_ending(const pawl_sim *sim, const pawl_replay_entry *end,
                                       pawl_error *error) {
    const char *difference = find_ending_difference(pawl_sim_state(sim), end);
    if (difference != NULL) {
        return pawl_fail(error, PAWL_ERROR_MISMATCH,
                         "the replay ends at tick %" PRIu64 " with %s than the game computes",
                         end->tick, difference);
    }
    return PAWL_OK;
}

pawl_result pawl_replay_blame_build(const pawl_replay_reader *reader, const pawl_game *game,
                                    pawl_result result, pawl_error *error) {
    if (result != PAWL_ERROR_MISMATCH || error == NULL ||
        !pawl_replay_has_other_build(reader, game)) {
        return result;
    }
    const pawl_error cause = *error;
    return pawl_fail(error, result, "different builds (the replay's is %s, this is %.*s): %s",
                     pawl_replay_get_info(reader)->header.build, PAWL_NAME_BYTES - 1,
                     game->build_id, cause.message);
}
