/* Plays arena for the tests. */
#include "tests/common/games/arena_fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

pawl_result match_create_sim(match_def def, pawl_sim **sim, pawl_error *error) {
    pawl_match_header header;
    pawl_match_header_init(&header, &pawl_arena_game);
    header.slot_count = def.slots != 0 ? def.slots : 16;
    header.tick_rate = (pawl_tick_rate){def.rate != 0 ? def.rate : 60, 1};
    header.seed = def.seed;
    cr_assert_eq(pawl_match_header_set(&header, &pawl_arena_game, "objects", def.objects, NULL),
                 PAWL_OK);
    for (uint32_t i = 0; i < PAWL_COUNT(def.settings) && def.settings[i].name[0] != 0; i++) {
        cr_assert_eq(pawl_match_header_set(&header, &pawl_arena_game, def.settings[i].name,
                                           def.settings[i].value, NULL),
                     PAWL_OK);
    }
    const pawl_bytes level = to_bytes(def.level);
    header.content_count = def.level != NULL;
    header.content[0] = (pawl_content_id){.name = "test.level", .size_bytes = level.size};
    return pawl_sim_create_with_content(&pawl_arena_game, &header, &level, sim, error);
}

match *match_create(match_def def) {
    match *game = calloc(1, sizeof *game);
    pawl_error error = {0};
    cr_assert_eq(match_create_sim(def, &game->sim, &error), PAWL_OK, "%s", error.message);
    game->level = to_bytes(def.level);
    game->world = pawl_world_open(pawl_sim_edit_state(game->sim));
    game->step_ns = pawl_tick_step_ns(pawl_sim_setup(game->sim)->tick_rate);
    return game;
}

void match_destroy(match *game) {
    for (uint32_t slot = 0; slot < PAWL_MAX_SLOTS; slot++) {
        pawl_bot_destroy(game->bots[slot]);
    }
    pawl_sim_destroy(game->sim);
    free(game);
}

void match_change(match *game, pawl_roster_kind kind, uint32_t slot) {
    pawl_roster_change *change = &game->roster[game->roster_count++];
    *change = (pawl_roster_change){.kind = kind, .slot = slot};
    if (kind == PAWL_ROSTER_JOIN) {
        change->player_id = slot + 1;
        snprintf(change->name, sizeof change->name, "player%u", slot);
    }
    if (kind == PAWL_ROSTER_DROP) {
        pawl_latch_release_buttons(&game->latches[slot]);
    } else if (kind != PAWL_ROSTER_RESUME) {
        pawl_latch_init(&game->latches[slot], 0);
    }
}

void match_command(match *game, const char *text) {
    game->server_command = to_bytes(text);
}

void match_add_bot(match *game, uint32_t slot) {
    const uint64_t seed = pawl_sim_setup(game->sim)->seed * PAWL_MAX_SLOTS + slot;
    cr_assert_eq(pawl_bot_create(&pawl_arena_game, seed, &game->bots[slot], NULL), PAWL_OK);
}

void match_move(match *game, uint32_t slot, double x, double y) {
    pawl_latch_set_axis(&game->latches[slot], ARENA_AXIS_MOVE_X, (int32_t)(x * PAWL_AXIS_ONE));
    pawl_latch_set_axis(&game->latches[slot], ARENA_AXIS_MOVE_Y, (int32_t)(y * PAWL_AXIS_ONE));
}

void match_aim(match *game, uint32_t slot, double degrees) {
    pawl_latch_set_axis(&game->latches[slot], ARENA_AXIS_AIM,
                        (int32_t)lround(degrees / 360 * 65536));
}

void match_hold(match *game, uint32_t slot, uint32_t button, bool down) {
    pawl_latch_set_button(&game->latches[slot], button, down);
}

void match_tap(match *game, uint32_t slot, uint32_t button) {
    match_hold(game, slot, button, true);
    match_hold(game, slot, button, false);
}

static void set_button(void *latch, uint32_t button, bool down) {
    pawl_latch_set_button(latch, button, down);
}

static void set_axis(void *latch, uint32_t axis, int32_t value) {
    pawl_latch_set_axis(latch, axis, value);
}

static bool is_changing(const match *game, uint32_t slot) {
    for (uint32_t i = 0; i < game->roster_count; i++) {
        if (game->roster[i].slot == slot) {
            return true;
        }
    }
    return false;
}

static void count_events(match *game) {
    uint32_t count = 0;
    const pawl_event *events = pawl_sim_events(game->sim, &count);
    for (uint32_t i = 0; i < count; i++) {
        game->event_counts[events[i].type]++;
        game->last_events[events[i].type] = events[i];
    }
}

void match_tick(match *game) {
    const pawl_setup *setup = pawl_sim_setup(game->sim);
    const uint64_t tick = pawl_sim_tick(game->sim) + 1;
    for (uint32_t slot = 0; slot < setup->slot_count; slot++) {
        const pawl_controls controls = {&game->latches[slot], set_button, set_axis, NULL};
        if (game->bots[slot] != NULL && !is_changing(game, slot)) {
            pawl_bot_play(game->bots[slot], pawl_sim_state(game->sim), setup, slot, controls);
        }
        game->inputs[slot] = pawl_latch_take(&game->latches[slot], tick);
    }
    game->record = (pawl_record){.tick = tick,
                                 .step_ns = game->step_ns,
                                 .inputs = game->inputs,
                                 .roster = game->roster,
                                 .slot_count = setup->slot_count,
                                 .roster_count = game->roster_count,
                                 .server_command_count = game->server_command.size > 0,
                                 .server_commands = &game->sent_command};
    game->sent_command = game->server_command;
    game->server_command.size = 0;
    game->roster_count = 0;
    pawl_error error;
    if (pawl_sim_step(game->sim, &game->record, &error) != PAWL_OK) {
        cr_assert_fail("%s", error.message);
    }
    count_events(game);
}

void match_run(match *game, double seconds) {
    const long ticks = lround(seconds * pawl_sim_setup(game->sim)->tick_rate.numerator);
    for (long i = 0; i < ticks; i++) {
        match_tick(game);
    }
}

void match_join_at(match *game, uint32_t slot, double x, double y) {
    match_change(game, PAWL_ROSTER_JOIN, slot);
    match_tick(game);
    arena_fighter *fighter = match_fighter(game, slot);
    fighter->shield_ns = 0;
    pawl_body_teleport(&game->world, fighter->body, to_vec2(x, y), pawl_rotation_identity());
}

const arena_match *match_course(const match *game) {
    return arena_match_of(pawl_sim_state(game->sim));
}

arena_fighter *match_fighter(match *game, uint32_t slot) {
    return arena_edit_fighter(&pawl_sim_edit_state(game->sim)->arrays[ARENA_ARRAY_FIGHTERS], slot);
}

double match_x(match *game, uint32_t slot) {
    return to_double(pawl_body_position(&game->world, match_fighter(game, slot)->body).x);
}

double match_y(match *game, uint32_t slot) {
    return to_double(pawl_body_position(&game->world, match_fighter(game, slot)->body).y);
}

uint32_t match_bullet_count(const match *game) {
    return pawl_sim_state(game->sim)->arrays[ARENA_ARRAY_BULLETS].count;
}

void draw_frame(const pawl_sim *sim, uint32_t own_count, const pawl_view_event *events,
                uint32_t event_count, void *memory, pawl_draw_list *list) {
    const pawl_state *state = pawl_sim_state(sim);
    const uint32_t count = pawl_arena_game.poses(state, NULL, 0);
    pawl_game_pose *poses = calloc(count + 1, sizeof *poses);
    pawl_view_pose *drawn = calloc(count + 1, sizeof *drawn);
    pawl_arena_game.poses(state, poses, count);
    for (uint32_t i = 0; i < count; i++) {
        drawn[i] = (pawl_view_pose){poses[i].key, (float)to_double(poses[i].x),
                                    (float)to_double(poses[i].y), (float)to_double(poses[i].angle)};
    }
    const uint32_t own_slots[] = {0, 1};
    const pawl_view view = {.setup = pawl_sim_setup(sim),
                            .previous = state,
                            .current = state,
                            .confirmed = state,
                            .poses = drawn,
                            .events = events,
                            .own_slots = own_slots,
                            .frame_ns = PAWL_SECOND_NS / 60,
                            .pose_count = count,
                            .event_count = event_count,
                            .own_slot_count = own_count};
    pawl_draw_list_clear(list, pawl_point_at(PAWL_SCREEN_WIDTH, PAWL_SCREEN_HEIGHT));
    pawl_arena_game.draw(&view, memory, list);
    free(poses);
    free(drawn);
}
