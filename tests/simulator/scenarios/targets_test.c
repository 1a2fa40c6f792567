/* The targets of ./dev bench net, which virtual time makes the same on every machine. */
#include "tests/simulator/scenarios/scenario.h"
#include "tests/simulator/trials/trials.h"

static play_figures play(network_path path, uint32_t predict_ticks) {
    trial_run run = {.seed = 1};
    const play_figures figures = trial_play(&run, path, predict_ticks);
    cr_assert_str_empty(run.failure, "%s", run.failure);
    cr_assert_eq(figures.presses, 200);
    cr_assert_eq(figures.taps_shown, 200);
    cr_assert_eq(figures.desyncs, 0);
    return figures;
}

Test(targets, a_match_stays_playable_at_ten_and_thirty_percent_loss) {
    for (uint32_t loss_percent = 10; loss_percent <= 30; loss_percent += 20) {
        const play_figures figures =
            play(trial_path(150, 30, loss_percent), pawl_client_default_def().predict_ticks);
        cr_assert_leq(figures.stalls_per_minute, 6);
        cr_assert_lt(figures.late_percent, 5);
        cr_assert_geq(figures.rollback_ticks, 9, "a round trip is 9 ticks");
        cr_assert_leq(figures.rollback_ticks, 15);
    }
}

Test(targets, with_prediction_the_own_player_answers_on_the_next_tick) {
    const network_path path = trial_path(100, 10, 2);
    const play_figures predicted = play(path, pawl_client_default_def().predict_ticks);
    cr_assert_lt(predicted.late_percent, 1);
    cr_assert_leq(predicted.worst_response_ticks, 1);
    const play_figures lockstep = play(path, 0);
    cr_assert_lt(lockstep.late_percent, 1);
    cr_assert_gt(lockstep.worst_response_ticks, 6, "lockstep waits for the round trip");
}

Test(targets, sixteen_players_take_8_kb_down_and_5_up_with_any_number_of_bodies) {
    static const uint32_t bodies[] = {0, 10, 200};
    for (size_t i = 0; i < PAWL_COUNT(bodies); i++) {
        trial_run run = {.seed = 1};
        const traffic_figures traffic = trial_traffic(
            &run, (traffic_plan){.players = 16, .bodies = bodies[i], .duration_ns = SECONDS(3)});
        cr_assert_str_empty(run.failure, "%s", run.failure);
        cr_assert_leq(traffic.down_bytes_per_second, 8000);
        cr_assert_leq(traffic.up_bytes_per_second, 5000);
        cr_assert_gt(traffic.down_bytes_per_second, 60 * NETWORK_HEADER_BYTES);
        cr_assert_gt(traffic.up_bytes_per_second, 60 * NETWORK_HEADER_BYTES);
    }
}

Test(targets, a_ten_hour_old_pile_is_joined_within_a_second) {
    trial_run run = {.seed = 1};
    const join_figures join = trial_join(
        &run,
        (join_plan){.path = trial_path(100, 10, 0), .skipped_ns = SECONDS(10 * 3600), .joins = 1});
    cr_assert_str_empty(run.failure, "%s", run.failure);
    cr_assert_geq(join.first_tick, UINT64_C(10) * 3600 * 60);
    cr_assert_gt(join.worst_ms, 200, "the cookie and the handshake take two round trips");
    cr_assert_lt(join.worst_ms, 1000);
    cr_assert_eq(join.stalls_of_others, 0);
}
