/* Simulating a replay again, and comparing it with what the file says. */
#include "proto/codec/buffer.h"
#include "proto/replay/compare.h"

#include <pawl/replay.h>

#include <inttypes.h>
#include <string.h>

typedef struct verifier {
    pawl_replay_reader *reader;
    pawl_sim *sim;
    pawl_replay_verdict *verdict;
    pawl_buffer snapshot; /* of the simulated state */
} verifier;

/* Notes how far the replay agrees. */
static pawl_result judge(verifier *check, uint64_t tick, uint64_t hash, pawl_result result) {
    if (result == PAWL_OK) {
        check->verdict->tick = tick;
        check->verdict->hash = hash;
    } else if (result == PAWL_ERROR_MISMATCH) {
        check->verdict->first_bad_tick = tick;
    }
    return result;
}

static pawl_result check_keyframe(verifier *check, uint64_t tick, pawl_error *error) {
    pawl_bytes stored;
    const pawl_result result = pawl_replay_read_snapshot(check->reader, check->sim, &stored, error);
    if (result != PAWL_OK) {
        return result;
    }
    const pawl_state *state = pawl_sim_state(check->sim);
    pawl_buffer_truncate(&check->snapshot, 0);
    uint8_t *computed = pawl_buffer_extend(&check->snapshot, pawl_state_snapshot_size(state));
    if (computed == NULL) {
        return pawl_fail(error, PAWL_ERROR_MEMORY, "no memory to compare a keyframe");
    }
    pawl_state_save(state, computed);
    if (stored.size != check->snapshot.size || memcmp(stored.data, computed, stored.size) != 0) {
        return pawl_fail(error, PAWL_ERROR_MISMATCH,
                         "the keyframe of tick %" PRIu64 " is not the state that the game computes",
                         tick);
    }
    check->verdict->keyframe_count++;
    return PAWL_OK;
}

static bool is_last(const pawl_replay_entry *entry) {
    return entry->kind == PAWL_REPLAY_END || entry->kind == PAWL_REPLAY_CUT;
}

static pawl_result check_entry(verifier *check, const pawl_replay_entry *entry, pawl_error *error) {
    switch (entry->kind) {
    case PAWL_REPLAY_RECORD:
        return pawl_replay_compare_step(check->sim, entry, error);
    case PAWL_REPLAY_KEYFRAME:
        return check_keyframe(check, entry->tick, error);
    case PAWL_REPLAY_END:
        return pawl_replay_compare_ending(check->sim, entry, error);
    default:
        return PAWL_OK;
    }
}

static pawl_result check_entries(verifier *check, pawl_error *error) {
    const pawl_replay_info *info = pawl_replay_get_info(check->reader);
    const pawl_replay_entry *entry = NULL;
    pawl_result result = judge(check, info->start_tick, info->start_hash,
                               pawl_replay_compare_hash(check->sim, info->start_hash, error));
    while (result == PAWL_OK && (entry == NULL || !is_last(entry))) {
        result = pawl_replay_next(check->reader, &entry, error);
        if (result == PAWL_OK) {
            result = judge(check, entry->tick, entry->hash, check_entry(check, entry, error));
        }
    }
    return result;
}

static bool reaches_end(pawl_replay_reader *reader) {
    const pawl_replay_entry *entry = NULL;
    while (pawl_replay_next(reader, &entry, NULL) == PAWL_OK) {
        if (is_last(entry)) {
            return entry->kind == PAWL_REPLAY_END;
        }
    }
    return false;
}

pawl_result pawl_replay_verify(pawl_replay_reader *reader, const pawl_game *game,
                               pawl_replay_verdict *verdict, pawl_error *error) {
    const pawl_replay_info *info = pawl_replay_get_info(reader);
    *verdict = (pawl_replay_verdict){.tick = info->start_tick, .hash = info->start_hash};
    verifier check = {.reader = reader, .verdict = verdict};
    pawl_result result = pawl_replay_create_sim(reader, game, &check.sim, error);
    if (result == PAWL_OK) {
        result = check_entries(&check, error);
    }
    verdict->is_complete =
        (result == PAWL_OK || result == PAWL_ERROR_MISMATCH) && reaches_end(reader);
    pawl_buffer_free(&check.snapshot);
    pawl_sim_destroy(check.sim);
    return pawl_replay_blame_build(reader, game, result, error);
}
