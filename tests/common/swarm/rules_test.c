/* Plays swarm: marching, fighting, pausing and ending. */
#include "tests/common/swarm/fixture.h"

#include <stdio.h>

TestSuite(rules, .fini = fixture_stop);

static void start(int64_t units, int64_t join_seconds, uint32_t player_count) {
    cr_assert_eq(fixture_start(fixture_map, units, join_seconds), PAWL_OK);
    for (uint32_t slot = 0; slot < player_count; slot++) {
        fixture_roster(PAWL_ROSTER_JOIN, slot);
    }
}

static pawl_match_phase phase(void) {
    return pawl_state_phase(pawl_sim_state(fixture.sim));
}

static const pawl_player_result *results(uint32_t expected_count) {
    uint32_t count = 0;
    const pawl_player_result *list = pawl_state_results(pawl_sim_state(fixture.sim), &count);
    cr_assert_eq(count, expected_count);
    return list;
}

Test(rules, a_unit_walks_three_cells_a_second) {
    start(1, 0, 1);
    cr_assert(fixture_order(0, "move 3.25 11 0"));
    fixture_run(19);
    cr_assert_eq(fixture.world.units[0].position.x, PAWL_RATIO(325, 100));
    cr_assert_leq(abs(fixture.world.units[0].position.y - PAWL_RATIO(625, 100)), 20);
}

Test(rules, an_army_goes_round_a_wall_and_spreads_out_at_its_goal) {
    start(60, 0, 1);
    cr_assert(fixture_order(0, "select 0 to 59"));
    cr_assert(fixture_order(0, "move 13 3"));
    fixture_run(320);
    const swarm_unit *units = fixture.world.units;
    for (uint32_t i = 0; i < 60; i++) {
        cr_assert_eq(units[i].route, 0);
        cr_assert_lt(pawl_vec2_distance(units[i].position, (pawl_vec2){PAWL_FIX(13), PAWL_FIX(3)}),
                     PAWL_FIX(4));
        fix16_t nearest = PAWL_FIX_MAX;
        for (uint32_t j = 0; j < i; j++) {
            nearest =
                pawl_fix_min(nearest, pawl_vec2_distance(units[i].position, units[j].position));
        }
        cr_assert_gt(nearest, PAWL_RATIO(4, 10));
    }
    cr_assert_eq(phase(), PAWL_MATCH_OPEN, "a lone player does not win");
}

Test(rules, units_halt_if_there_is_no_way) {
    start(1, 0, 1);
    const pawl_vec2 before = fixture.world.units[0].position;
    cr_assert(fixture_order(0, "move 21 3 0"));
    cr_assert_eq(fixture.world.units[0].route, 0);
    cr_assert(pawl_vec2_equal(fixture.world.units[0].position, before));
}

Test(rules, a_ninth_route_halts_the_oldest) {
    start(9, 0, 1);
    for (uint32_t id = 0; id < 9; id++) {
        char text[32];
        snprintf(text, sizeof text, "move 13 %u %u", id, id);
        cr_assert(fixture_order(0, text));
    }
    for (uint32_t id = 0; id < 9; id++) {
        cr_assert_eq(fixture.world.units[id].route == 0, id == 0);
    }
}

Test(rules, pointless_commands_are_rejected_and_keep_the_selection) {
    start(4, 0, 1);
    cr_assert_not(fixture_order(0, "select"));
    cr_assert_not(fixture_order(0, "move 1 1"));
    cr_assert(fixture_order(0, "select 1 400"));
    const uint64_t digest = fixture.world.match->order_digest;
    const char *const texts[] = {"select 4", "move 8.5 1 0", "attack 24 1", "move 1 1 9", "resume"};
    for (uint32_t i = 0; i < PAWL_COUNT(texts); i++) {
        cr_assert_not(fixture_order(0, texts[i]), "%s", texts[i]);
    }
    cr_assert(fixture.world.units[1].is_selected && !fixture.world.units[0].is_selected);
    cr_assert_eq(fixture.world.match->order_digest, digest);
    cr_assert_eq(fixture.world.armies[0].order_count, 1);
    cr_assert_eq(fixture.world.armies[0].rejected_count, 7);
}

Test(rules, a_pause_holds_everyone_and_anyone_ends_it) {
    start(1, 1, 2);
    const pawl_vec2 before = fixture.world.units[0].position;
    cr_assert(fixture_order(1, "pause"));
    cr_assert_not(fixture_order(0, "pause"));
    cr_assert(fixture_order(0, "move 3 11 0"));
    fixture_run(30);
    cr_assert(pawl_vec2_equal(fixture.world.units[0].position, before));
    cr_assert_eq(phase(), PAWL_MATCH_OPEN);
    cr_assert(fixture_order(0, "resume"));
    cr_assert_gt(fixture.world.units[0].position.y, before.y);

    fixture.pausing_slots = 3;
    fixture_run(1);
    cr_assert(fixture.world.match->is_paused);
    const pawl_bytes resume = {(const uint8_t[]){SWARM_RESUME}, 1};
    fixture_step((pawl_record){.server_commands = &resume, .server_command_count = 1});
    cr_assert_not(fixture.world.match->is_paused);
}

Test(rules, the_last_army_wins_once_the_time_to_join_is_over) {
    start(10, 40, 2);
    cr_assert(fixture_order(0, "attack 13 3 0 to 2"));
    fixture_run(280);
    cr_assert_eq(fixture.world.armies[0].living_count, 7, "three against ten");
    for (uint32_t tick = 0; tick < 1000 && phase() != PAWL_MATCH_FINISHED; tick += 10) {
        fixture_order(0, "move 13 3 0 to 9");
        fixture_order(1, "attack 13 3 0 to 9");
        fixture_run(8);
    }
    cr_assert_eq(phase(), PAWL_MATCH_FINISHED);
    cr_assert_gt(pawl_sim_tick(fixture.sim), 800);
    cr_assert(results(2)[1].place == 1 && results(2)[1].score == 10);
    cr_assert_eq(results(2)[0].place, 2);
    cr_assert_eq(results(2)[0].score, 10 - fixture.world.armies[1].living_count);
}

Test(rules, leaving_is_defeat_only_once_the_match_is_closed) {
    start(2, 1, 2);
    fixture_roster(PAWL_ROSTER_LEAVE, 1);
    fixture_run(30);
    cr_assert(phase() == PAWL_MATCH_OPEN && fixture.world.armies[1].living_count == 0);
    fixture_roster(PAWL_ROSTER_JOIN, 1);
    fixture_roster(PAWL_ROSTER_JOIN, 2);
    fixture_run(18);
    cr_assert_eq(phase(), PAWL_MATCH_OPEN);
    fixture_run(1);
    cr_assert_eq(phase(), PAWL_MATCH_CLOSED);
    fixture_roster(PAWL_ROSTER_LEAVE, 2);
    fixture_roster(PAWL_ROSTER_DROP, 0);
    cr_assert_eq(phase(), PAWL_MATCH_CLOSED);
    fixture_roster(PAWL_ROSTER_LEAVE, 0);
    cr_assert_eq(phase(), PAWL_MATCH_FINISHED);
    cr_assert(results(3)[0].place == 2 && results(3)[1].place == 1 && results(3)[2].place == 3);
}
