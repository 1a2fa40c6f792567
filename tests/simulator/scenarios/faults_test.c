/* What goes wrong for one client, and how it is put right. */
#include "tests/simulator/scenarios/scenario.h"

static const network_path lossy = {.round_trip_ns = MILLISECONDS(80),
                                   .jitter_ns = MILLISECONDS(20),
                                   .loss_per_mille = 100,
                                   .duplicates_per_mille = 50};

static void note_desync(sim_peer *peer, const pawl_client_event *event) {
    if (event->kind == PAWL_CLIENT_DESYNC) {
        *(uint64_t *)peer->user = event->tick;
    }
}

Test(faults, a_flipped_bit_is_found_on_its_tick_and_repaired) {
    for (uint32_t predict_ticks = 0; predict_ticks <= 20; predict_ticks += 20) {
        sim_world *world = scenario_world(1, 60, 16, 0);
        sim_peer_def def = peer_default_def();
        def.path = lossy;
        def.client.predict_ticks = predict_ticks;
        def.client.flip_tick = 100;
        uint64_t found_tick = 0;
        sim_peer *peer = world_add_peer(world, &def);
        peer->user = &found_tick;
        peer->on_event = note_desync;
        world_run(world, SECONDS(5));
        scenario_settle(world);
        cr_assert_eq(found_tick, 100);
        cr_assert_eq(peer_stats(peer)->desyncs, 1);
        cr_assert_eq(peer_stats(peer)->repairs, 1);
        cr_assert_eq(pawl_server_get_stats(world->server)->desyncs, 1);
        scenario_finish(world);
    }
}

/* Returns how many presses the game got of one tap that was held up for so long. */
static uint32_t presses_after_a_cut_of(int64_t cut_ns) {
    sim_world *world = scenario_world(1, 60, 16, 0);
    sim_peer *peer = scenario_peer(world, (network_path){0});
    world_run(world, SECONDS(2));
    peer->path.is_cut_up = true;
    peer->taps_left = 1;
    world_run(world, cut_ns);
    peer->path.is_cut_up = false;
    scenario_settle(world);
    const uint32_t presses = scenario_tally(peer)->presses[TALLY_FIRE];
    cr_assert_eq(scenario_tally(peer)->releases[TALLY_FIRE], presses);
    cr_assert_eq(pawl_server_get_stats(world->server)->inputs_expired, 1 - presses);
    cr_assert_gt(pawl_server_get_stats(world->server)->inputs_late, 0);
    scenario_finish(world);
    return presses;
}

Test(faults, a_late_press_counts_until_it_is_half_a_second_old) {
    cr_assert_eq(presses_after_a_cut_of(MILLISECONDS(450)), 1);
    cr_assert_eq(presses_after_a_cut_of(MILLISECONDS(650)), 0);
}

Test(faults, a_lost_link_releases_what_was_held_and_the_player_comes_back) {
    sim_world *world = scenario_world(1, 60, 16, 0);
    sim_peer *peer = scenario_peer(world, lossy);
    const sim_peer *other = scenario_peer(world, (network_path){0});
    scenario_join(world);
    const uint32_t slot = pawl_client_slot(peer->client, 0);
    pawl_client_set_button(peer->client, 0, TALLY_DASH, true);
    world_run(world, SECONDS(1));
    cr_assert_eq(scenario_tally(peer)->releases[TALLY_DASH], 0);

    peer->path.is_cut_up = peer->path.is_cut_down = true;
    world_run(world, SECONDS(5));
    cr_assert_eq(scenario_tally(peer)->releases[TALLY_DASH], 1);

    peer->path = lossy;
    scenario_settle(world);
    cr_assert_eq(pawl_client_slot(peer->client, 0), slot);
    cr_assert_eq(peer_stats(peer)->resumes, 1);
    cr_assert_eq(peer_stats(other)->stalls + peer_stats(other)->resumes, 0);
    scenario_finish(world);
}

Test(faults, commands_and_presses_count_once_through_damage_and_a_new_address) {
    sim_world *world = scenario_world(1, 60, 16, 0);
    sim_peer *peer = scenario_peer(world, lossy);
    peer->path.damage_per_mille = 50;
    scenario_join(world);
    peer->commands_left = 200;
    peer->taps_left = 60;
    world_run(world, SECONDS(1));
    peer_move(peer);
    scenario_settle(world);
    cr_assert_eq(scenario_tally(peer)->command_count, 200);
    cr_assert_eq(scenario_tally(peer)->presses[TALLY_FIRE], 60);
    cr_assert_eq(peer_stats(peer)->resumes, 0);
    scenario_finish(world);
}

Test(faults, only_a_wrong_guess_is_rolled_back) {
    sim_world *world = scenario_world(1, 60, 16, 0);
    const network_path slow = {.round_trip_ns = MILLISECONDS(100)};
    sim_peer *first = scenario_peer(world, slow);
    sim_peer *second = scenario_peer(world, slow);
    world_run(world, SECONDS(3));
    const uint64_t before = peer_stats(first)->rollbacks;
    first->taps_left = 10;
    scenario_settle(world);
    cr_assert_eq(peer_stats(first)->rollbacks, before, "it knows its own input");
    second->taps_left = 1;
    scenario_settle(world);
    world_run(world, SECONDS(1));
    cr_assert_eq(peer_stats(first)->rollbacks, before + 1);
    scenario_finish(world);
}
