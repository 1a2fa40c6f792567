/* Makes the records of a test's match of loops. */
#include "tests/common/loops/fixture.h"

#include <stdlib.h>
#include <string.h>

pawl_result table_try(table *match, const char *level, int64_t seconds, int64_t clones,
                      pawl_error *error) {
    *match = (table){0};
    pawl_match_header *header = &match->header;
    pawl_match_header_init(header, &pawl_loops_game);
    header->slot_count = SLOTS;
    cr_assert_eq(pawl_match_header_set(header, &pawl_loops_game, "loop_seconds", seconds, NULL),
                 PAWL_OK);
    cr_assert_eq(pawl_match_header_set(header, &pawl_loops_game, "clones", clones, NULL), PAWL_OK);
    if (level != NULL) {
        match->level = (pawl_bytes){(const uint8_t *)level, strlen(level)};
        header->content_count = 1;
        header->content[0] = (pawl_content_id){.name = "test.level", .size_bytes = strlen(level)};
    }
    return pawl_sim_create_with_content(&pawl_loops_game, header, &match->level, &match->sim,
                                        error);
}

void table_open(table *match, const char *level, int64_t seconds, int64_t clones) {
    pawl_error error = {0};
    cr_assert_eq(table_try(match, level, seconds, clones, &error), PAWL_OK, "%s", error.message);
    table_roster(match, PAWL_ROSTER_JOIN, 0);
}

void table_close(table *match) {
    pawl_synctest_destroy(match->synctest);
    pawl_sim_destroy(match->sim);
    *match = (table){0};
}

static void step(table *match, const pawl_roster_change *change) {
    pawl_input inputs[SLOTS];
    const pawl_record record = {.tick = pawl_sim_tick(match->sim) + 1,
                                .step_ns = pawl_tick_step_ns(match->header.tick_rate),
                                .inputs = inputs,
                                .roster = change,
                                .slot_count = SLOTS,
                                .roster_count = change != NULL};
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        inputs[slot] = pawl_latch_take(&match->latches[slot], record.tick);
    }
    pawl_error error = {0};
    if (pawl_sim_step(match->sim, &record, &error) != PAWL_OK ||
        (match->synctest != NULL &&
         pawl_synctest_step(match->synctest, &record, &error) != PAWL_OK)) {
        cr_assert_fail("%s", error.message);
    }
    match->game = pawl_loops_open(pawl_sim_edit_state(match->sim), pawl_sim_setup(match->sim));
    uint32_t count = 0;
    const pawl_event *events = pawl_sim_events(match->sim, &count);
    for (uint32_t i = 0; i < count; i++) {
        match->event_counts[events[i].type]++;
    }
}

void table_roster(table *match, pawl_roster_kind kind, uint32_t slot) {
    pawl_roster_change change = {.kind = kind, .slot = slot};
    if (kind == PAWL_ROSTER_JOIN) {
        change.player_id = pawl_sim_tick(match->sim) + 1;
        memcpy(change.name, "Ada", 4);
    }
    pawl_latch_init(&match->latches[slot], 0);
    step(match, &change);
}

void table_play(table *match, uint32_t ticks) {
    for (uint32_t i = 0; i < ticks; i++) {
        step(match, NULL);
    }
}

void table_tap(table *match, uint32_t slot, uint32_t button) {
    pawl_latch_set_button(&match->latches[slot], button, true);
    pawl_latch_set_button(&match->latches[slot], button, false);
    step(match, NULL);
}

void table_move(table *match, uint32_t slot, int32_t side) {
    pawl_latch_set_axis(&match->latches[slot], LOOPS_AXIS_MOVE_X, side * PAWL_AXIS_ONE);
}

void table_aim(table *match, uint32_t slot, int32_t degrees) {
    pawl_latch_set_axis(&match->latches[slot], LOOPS_AXIS_AIM, degrees * 32768 / 180);
}

void table_walk(table *match, int32_t ticks) {
    table_move(match, 0, ticks < 0 ? -1 : 1);
    table_play(match, (uint32_t)abs(ticks));
    table_move(match, 0, 0);
}

void table_finish_loop(table *match) {
    table_play(match, pawl_loops_loop_ticks(match->game.setup) - match->game.match->tick);
}

double table_x(const table *match, uint32_t run_index) {
    return match->game.runs[run_index].mover.position.x / 65536.0;
}
