/* Simulating a replay again, and comparing it with what the file says. */
#include "proto/codec/buffer.h"

#include <pawl/replay.h>

#include <inttypes.h>
#include <string.h>

typedef struct verifier {
    pawl_replay_reader *reader;
    pawl_sim *sim;
    pawl_replay_verdict *verdict;
    pawl_buffer snapshot; /* of the simulated state */
} verifier;

static pawl_result compare_hash(verifier *check, uint64_t recorded, pawl_error *error) {
    const uint64_t tick = pawl_sim_tick(check->sim);
    const uint64_t computed = pawl_state_hash(pawl_sim_state(check->sim));
    if (computed != recorded) {
        check->verdict->first_bad_tick = tick;
        return pawl_fail(error, PAWL_ERROR_MISMATCH,
                         "tick %" PRIu64 " differs: the replay has the hash %016" PRIx64
                         ", and the game computes %016" PRIx64,
                         tick, recorded, computed);
    }
    check->verdict->tick = tick;
    check->verdict->hash = computed;
    return PAWL_OK;
}

static pawl_result check_record(verifier *check, const pawl_replay_entry *entry,
                                pawl_error *error) {
    pawl_error cause;
    if (pawl_sim_step(check->sim, entry->record, &cause) != PAWL_OK) {
        check->verdict->first_bad_tick = entry->tick;
        return pawl_fail(error, PAWL_ERROR_MISMATCH, "tick %" PRIu64 " cannot run: %s", entry->tick,
                         cause.message);
    }
    return compare_hash(check, entry->hash, error);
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
        check->verdict->first_bad_tick = tick;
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

static pawl_result check_entries(verifier *check, pawl_error *error) {
    const pawl_replay_entry *entry = NULL;
    pawl_result result =
        compare_hash(check, pawl_replay_get_info(check->reader)->start_hash, error);
    while (result == PAWL_OK) {
        result = pawl_replay_next(check->reader, &entry, error);
        if (result != PAWL_OK || is_last(entry)) {
            break;
        }
        result = entry->kind == PAWL_REPLAY_RECORD ? check_record(check, entry, error)
                                                   : check_keyframe(check, entry->tick, error);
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
    return result;
}
