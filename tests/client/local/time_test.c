/* How a local session turns frames into steps and pictures. */
#include "tests/client/local/sofa.h"

#include <math.h>

static const int64_t frame_rates[] = {15, 50, 60, 144, 1000};

static uint32_t count_shots(const pawl_view *view) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < view->event_count; i++) {
        cr_assert_eq(view->events[i].status, PAWL_EVENT_CONFIRMED);
        count += view->events[i].event.type == TALLY_EVENT_SHOT;
    }
    return count;
}

static void tap_200_times(uint32_t timestep, int64_t frame_rate) {
    test_sofa sofa;
    sofa_init(&sofa);
    sofa.def.timestep = timestep;
    sofa_start(&sofa);
    uint32_t shots = 0;
    for (int64_t frame = 0; frame < 200 + 4 * frame_rate; frame++) {
        if (frame < 200) {
            sofa_tap(sofa.client, 0);
        }
        sofa_frame(&sofa, PAWL_SECOND_NS / frame_rate);
        shots += count_shots(pawl_client_view(sofa.client));
    }
    const pawl_client_stats *stats = pawl_client_get_stats(sofa.client);
    cr_assert_eq(sofa_tally(&sofa, 0)->presses[TALLY_FIRE], 200);
    cr_assert_eq(sofa_tally(&sofa, 0)->releases[TALLY_FIRE], 200);
    cr_assert_eq(shots, 200);
    cr_assert(stats->presses_sent == 200 && stats->presses_confirmed == 200);
    cr_assert_eq(sofa.counts[PAWL_CLIENT_BEFORE_STEP], sofa_tick(&sofa));
    cr_assert_eq(sofa.counts[PAWL_CLIENT_STEP], sofa_tick(&sofa));
    sofa_close(&sofa);
}

Test(local_time, every_tap_counts_once_at_any_frame_rate_in_both_timesteps) {
    for (uint32_t i = 0; i < PAWL_COUNT(frame_rates); i++) {
        tap_200_times(PAWL_TIMESTEP_FIXED, frame_rates[i]);
        tap_200_times(PAWL_TIMESTEP_SUBSTEP, frame_rates[i]);
    }
}

static void play_by_tick(void *user, pawl_client *client, uint64_t tick, int64_t step_ns) {
    cr_assert(tick == sofa_tick(user) + 1 && step_ns == 16666667);
    pawl_client_set_axis(client, 0, TALLY_MOVE_X, (int32_t)tick);
    if (tick % 7 == 0) {
        sofa_tap(client, 0);
        sofa_command(user, 0, "go");
    }
}

static uint64_t final_hash(int64_t frame_rate, uint64_t seed, bool has_view) {
    test_sofa sofa;
    sofa_init(&sofa);
    sofa.header.seed = seed;
    sofa.now_ns = frame_rate * PAWL_SECOND_NS;
    sofa.def.has_view = has_view;
    sofa.local.bot_count = 3;
    sofa.local.tick_limit = 101;
    sofa.local.on_input = play_by_tick;
    sofa_start(&sofa);
    sofa_run_to_end(&sofa, PAWL_SECOND_NS / frame_rate);
    cr_assert(sofa.end.tick == 101 && sofa.end.reason == PAWL_END_TICK_LIMIT);
    cr_assert_eq(sofa_tally(&sofa, 0)->position, 101 * 102 / 2);
    cr_assert_eq(sofa_tally(&sofa, 0)->command_count, 101 / 7);
    cr_assert_neq(sofa_tally(&sofa, 2)->wheel, sofa_tally(&sofa, 3)->wheel);
    sofa_close(&sofa);
    return sofa.end.hash;
}

Test(local_time, inputs_by_tick_and_bots_give_one_hash_at_every_frame_rate) {
    const uint64_t hash = final_hash(7, 1, false);
    for (uint32_t i = 0; i < PAWL_COUNT(frame_rates); i++) {
        cr_assert_eq(final_hash(frame_rates[i], 1, true), hash);
    }
    cr_assert_neq(final_hash(60, 2, true), hash);
}

Test(local_time, substep_cuts_15_ms_into_four_steps_and_its_recording_verifies) {
    test_sofa sofa;
    sofa_init(&sofa);
    sofa_record(&sofa);
    sofa.def.timestep = PAWL_TIMESTEP_SUBSTEP;
    sofa.def.max_step_ns = 4 * MS;
    sofa.local.tick_limit = 400;
    sofa_start(&sofa);
    pawl_client_set_axis(sofa.client, 0, TALLY_MOVE_X, 16384);
    for (uint32_t frame = 1; frame <= 100; frame++) {
        sofa_frame(&sofa, 15 * MS);
        const pawl_view *view = pawl_client_view(sofa.client);
        cr_assert(sofa_tick(&sofa) == 4ULL * frame && view->overstep == 0);
        cr_assert_eq(view->poses[0].x, (float)frame, "the picture has no lag");
    }
    for (uint32_t i = 1; i < sofa.log_count; i++) {
        cr_assert_eq(sofa.log[i].step_ns, 3750000);
    }
    cr_assert_eq(pawl_local_get_info(sofa.client)->elapsed_ns, 1500 * MS);
    const pawl_replay_verdict verdict = sofa_verify(&sofa);
    cr_assert(verdict.is_complete && verdict.tick == 400 && verdict.hash == sofa.end.hash);
    sofa_close(&sofa);
}

static float drawn_x(const test_sofa *sofa) {
    return pawl_view_find_pose(pawl_client_view(sofa->client), 0)->x;
}

/* A quarter of a unit on each tick, at 30 Hz. */
static void start_walking(test_sofa *sofa) {
    sofa_init(sofa);
    sofa->header.tick_rate = (pawl_tick_rate){30, 1};
    sofa_start(sofa);
    pawl_client_set_axis(sofa->client, 0, TALLY_MOVE_X, 16384);
    sofa_frame(sofa, 110 * MS);
}

static void expect_even_motion(int64_t frame_rate, uint32_t speed) {
    test_sofa sofa;
    start_walking(&sofa);
    cr_assert_eq(pawl_local_set_speed(sofa.client, speed, NULL), PAWL_OK);
    const double expected = 7.5 / (double)frame_rate * speed / PAWL_NORMAL_SPEED;
    for (int frame = 0; frame < 300; frame++) {
        const double before = drawn_x(&sofa);
        sofa_frame(&sofa, PAWL_SECOND_NS / frame_rate);
        cr_assert_lt(fabs((double)drawn_x(&sofa) - before - expected), expected / 1000);
    }
    sofa_close(&sofa);
}

Test(local_time, a_constant_speed_moves_equally_far_in_every_frame) {
    expect_even_motion(120, PAWL_NORMAL_SPEED);
    expect_even_motion(144, PAWL_NORMAL_SPEED);
    expect_even_motion(144, PAWL_NORMAL_SPEED / 4);
    expect_even_motion(144, PAWL_NORMAL_SPEED * 10);
}

Test(local_time, a_pause_holds_the_picture_and_a_single_step_moves_it_one_tick) {
    test_sofa sofa;
    start_walking(&sofa);
    const float before = drawn_x(&sofa);
    cr_assert_float_eq(before, 2.3 / 4, 1e-5);
    pawl_local_set_paused(sofa.client, true, NULL);
    sofa_tap(sofa.client, 0);
    for (int frame = 0; frame < 10; frame++) {
        sofa_frame(&sofa, 20 * MS);
        cr_assert(drawn_x(&sofa) == before && sofa_tick(&sofa) == 3);
        cr_assert_eq(pawl_client_view(sofa.client)->frame_ns, 0);
    }
    cr_assert_eq(pawl_local_step(sofa.client, NULL), PAWL_OK);
    sofa_frame(&sofa, 200 * MS);
    cr_assert(sofa_tick(&sofa) == 4 && sofa_tally(&sofa, 0)->presses[TALLY_FIRE] == 1);
    cr_assert_float_eq(drawn_x(&sofa), 3.3 / 4, 1e-5);
    pawl_local_set_paused(sofa.client, false, NULL);
    sofa_frame(&sofa, 10 * MS);
    cr_assert_float_eq(drawn_x(&sofa), 3.6 / 4, 1e-5);
    sofa_close(&sofa);
}

Test(local_time, the_clamp_comes_before_the_speed_in_both_timesteps) {
    for (uint32_t timestep = 0; timestep <= PAWL_TIMESTEP_SUBSTEP; timestep++) {
        test_sofa sofa;
        sofa_init(&sofa);
        sofa.def.timestep = timestep;
        sofa.def.max_steps = 100;
        sofa.local.speed = 2 * PAWL_NORMAL_SPEED;
        sofa_start(&sofa);
        sofa_frame(&sofa, 750 * MS);
        const pawl_local_info *info = pawl_local_get_info(sofa.client);
        cr_assert(sofa_tick(&sofa) == 30 && info->elapsed_ns == 500 * MS);
        cr_assert_eq(info->dropped_ns, 500 * MS);
        sofa_close(&sofa);
    }
}

Test(local_time, substep_is_refused_online_and_for_a_game_of_fixed_ticks) {
    test_sofa sofa;
    sofa_init(&sofa);
    sofa.def.timestep = PAWL_TIMESTEP_SUBSTEP;
    sofa.def.max_steps = 0;
    sofa_expect_refusal(&sofa, PAWL_ERROR_RANGE, "most substeps");
    sofa.def.max_step_ns = PAWL_SECOND_NS;
    sofa_expect_refusal(&sofa, PAWL_ERROR_RANGE, "500 ms");
    sofa.game.flags = PAWL_GAME_FIXED_TICKS;
    sofa_expect_refusal(&sofa, PAWL_ERROR_ARGUMENT, "'tally' needs fixed ticks");
    sofa.def.local = NULL;
    sofa.def.address = "127.0.0.1:7777";
    sofa_expect_refusal(&sofa, PAWL_ERROR_ARGUMENT, "depend on the frame times");
}
