/* Presses at the edges: of the range of tick rates, and of an outage. */
#include "tests/simulator/scenarios/scenario.h"

Test(extremes, taps_count_once_at_the_lowest_and_highest_tick_rates) {
    static const uint32_t tick_rates[] = {1, 2, 1000};
    for (size_t i = 0; i < PAWL_COUNT(tick_rates); i++) {
        sim_world *world = scenario_world(1, tick_rates[i], 16, 0);
        sim_peer *peer = scenario_peer(world, (network_path){.round_trip_ns = MILLISECONDS(150),
                                                             .jitter_ns = MILLISECONDS(30),
                                                             .loss_per_mille = 100});
        peer->taps_left = 20;
        scenario_settle(world);
        cr_assert_eq(scenario_tally(peer)->presses[TALLY_FIRE], 20, "at %u Hz", tick_rates[i]);
        scenario_finish(world);
    }
}

/* As a caller does who hands over datagrams, reads the keys, and only then updates. */
static void tap_on_resuming(sim_peer *peer, const pawl_client_event *event) {
    if (event->kind == PAWL_CLIENT_RESUMED) {
        pawl_client_set_button(peer->client, 0, TALLY_FIRE, true);
        pawl_client_set_button(peer->client, 0, TALLY_FIRE, false);
    }
}

Test(extremes, the_first_press_after_an_outage_is_not_dated_before_it) {
    sim_world *world = scenario_world(1, 60, 16, 0);
    sim_peer *peer = scenario_peer(world, (network_path){.round_trip_ns = MILLISECONDS(40)});
    peer->on_event = tap_on_resuming;
    scenario_join(world);
    peer->path.is_cut_up = peer->path.is_cut_down = true;
    world_run(world, SECONDS(5));
    peer->path.is_cut_up = peer->path.is_cut_down = false;
    world_run(world, SECONDS(2));
    cr_assert_eq(peer_stats(peer)->resumes, 1);
    cr_assert_eq(scenario_tally(peer)->presses[TALLY_FIRE], 1);
    cr_assert_eq(pawl_server_get_stats(world->server)->inputs_expired, 0);
    scenario_finish(world);
}

static void hold_dash(sim_peer *peer) {
    pawl_client_set_button(peer->client, 0, TALLY_DASH, true);
}

Test(extremes, a_button_polled_as_held_through_an_outage_is_no_expired_press) {
    sim_world *world = scenario_world(1, 60, 16, 0);
    sim_peer *peer = scenario_peer(world, (network_path){.round_trip_ns = MILLISECONDS(40)});
    peer->on_frame = hold_dash;
    world_run(world, SECONDS(2));
    peer->path.is_cut_up = peer->path.is_cut_down = true;
    world_run(world, SECONDS(5));
    peer->path.is_cut_up = peer->path.is_cut_down = false;
    world_run(world, SECONDS(2));
    cr_assert_eq(peer_stats(peer)->resumes, 1);
    const tally_slot *tally = scenario_tally(peer);
    cr_assert_eq(tally->presses[TALLY_DASH], tally->releases[TALLY_DASH] + 1, "it is held again");
    cr_assert_eq(peer_stats(peer)->presses_expired, 0);
    scenario_finish(world);
}
