/* Making a save from one tick of a replay. */
#include <pawl/save.h>

#include "proto/replay/compare.h"
#include "proto/replay/reader.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct owned_save {
    pawl_save save; /* first, so that its address is that of the whole */
    pawl_content *content;
    uint8_t snapshot[];
} owned_save;

/* How to reach a tick. */
typedef struct route {
    pawl_replay_mark start; /* the last keyframe up to the tick, or the replay's start */
    uint64_t tick;
} route;

/* Reads, without simulating, until `tick` is passed or the file gives out. */
static pawl_result survey(pawl_replay_reader *reader, uint64_t tick, route *way,
                          pawl_error *error) {
    pawl_replay_set_mark(reader, &way->start);
    way->tick = way->start.tick;
    for (;;) {
        const pawl_replay_entry *entry = NULL;
        const pawl_result result = pawl_replay_next(reader, &entry, error);
        if (result != PAWL_OK || entry->tick > tick || entry->kind == PAWL_REPLAY_END ||
            entry->kind == PAWL_REPLAY_CUT) {
            return result;
        }
        way->tick = entry->tick;
        if (entry->kind == PAWL_REPLAY_KEYFRAME) {
            pawl_replay_set_mark(reader, &way->start);
        }
    }
}

static pawl_result find_route(pawl_replay_reader *reader, uint64_t tick, route *way,
                              pawl_error *error) {
    const uint64_t start_tick = pawl_replay_get_info(reader)->start_tick;
    if (tick < start_tick) {
        return pawl_fail(error, PAWL_ERROR_RANGE,
                         "the replay has no tick %" PRIu64 ": it starts at tick %" PRIu64, tick,
                         start_tick);
    }
    pawl_error cause;
    const pawl_result result = survey(reader, tick, way, &cause);
    const bool has_read_all = result == PAWL_OK || result == PAWL_ERROR_MALFORMED;
    if (way->tick == tick || (tick == PAWL_LAST_TICK && has_read_all)) {
        return PAWL_OK;
    }
    if (result != PAWL_OK) {
        return pawl_fail(error, result, "cannot read past tick %" PRIu64 ": %s", way->tick,
                         cause.message);
    }
    return pawl_fail(error, PAWL_ERROR_RANGE,
                     "the replay has no tick %" PRIu64 ": it has ticks %" PRIu64 " to %" PRIu64,
                     tick, start_tick, way->tick);
}

static pawl_result step(pawl_replay_reader *reader, pawl_sim *sim, pawl_error *error) {
    const pawl_replay_entry *entry = NULL;
    const pawl_result result = pawl_replay_next(reader, &entry, error);
    if (result != PAWL_OK) {
        return result;
    }
    if (entry->kind != PAWL_REPLAY_RECORD) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED, "the replay changed while it was read");
    }
    return pawl_replay_compare_step(sim, entry, error);
}

/* `sim` is at the replay's start. */
static pawl_result travel(pawl_replay_reader *reader, const route *way, pawl_sim *sim,
                          pawl_error *error) {
    pawl_result result = pawl_replay_return_to_mark(reader, &way->start, error);
    if (result == PAWL_OK && way->start.is_keyframe) {
        result = pawl_replay_load_keyframe(reader, sim, error);
    }
    if (result == PAWL_OK) {
        result = pawl_replay_compare_hash(sim, way->start.hash, error);
    }
    while (result == PAWL_OK && pawl_sim_tick(sim) < way->tick) {
        result = step(reader, sim, error);
    }
    if (result == PAWL_OK && pawl_state_has_ended(pawl_sim_state(sim))) {
        return pawl_fail(error, PAWL_ERROR_RANGE,
                         "the game has ended the match by tick %" PRIu64
                         "; only an earlier tick can be resumed",
                         way->tick);
    }
    return result;
}

static pawl_result copy_content(const pawl_setup *setup, pawl_content **copy, pawl_error *error) {
    pawl_result result = pawl_content_create(copy, error);
    for (uint32_t i = 0; i < setup->content_count && result == PAWL_OK; i++) {
        result = pawl_content_add(*copy, setup->content[i].name, setup->content[i].bytes, error);
    }
    return result;
}

static pawl_result capture(const pawl_sim *sim, pawl_save **save, pawl_error *error) {
    const pawl_state *state = pawl_sim_state(sim);
    const size_t size = pawl_state_snapshot_size(state);
    owned_save *owned = malloc(sizeof *owned + size);
    if (owned == NULL) {
        return pawl_fail(error, PAWL_ERROR_MEMORY, "no memory for a save");
    }
    const pawl_result result = copy_content(pawl_sim_setup(sim), &owned->content, error);
    if (result != PAWL_OK) {
        pawl_save_destroy(&owned->save);
        return result;
    }
    pawl_state_save(state, owned->snapshot);
    owned->save = (pawl_save){.header = *pawl_sim_header(sim),
                              .content = owned->content,
                              .snapshot = {owned->snapshot, size},
                              .tick = pawl_sim_tick(sim),
                              .hash = pawl_state_hash(state)};
    *save = &owned->save;
    return PAWL_OK;
}

pawl_result pawl_save_create(pawl_replay_reader *reader, const pawl_game *game, uint64_t tick,
                             pawl_save **save, pawl_error *error) {
    *save = NULL;
    pawl_sim *sim = NULL;
    route way = {0};
    pawl_result result = pawl_replay_create_sim(reader, game, &sim, error);
    if (result == PAWL_OK) {
        result = find_route(reader, tick, &way, error);
    }
    if (result == PAWL_OK) {
        result = travel(reader, &way, sim, error);
    }
    if (result == PAWL_OK) {
        result = capture(sim, save, error);
    }
    pawl_sim_destroy(sim);
    return pawl_replay_blame_build(reader, game, result, error);
}

void pawl_save_destroy(pawl_save *save) {
    owned_save *owned = (owned_save *)save;
    if (owned != NULL) {
        pawl_content_destroy(owned->content);
        free(owned);
    }
}
