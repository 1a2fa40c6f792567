/* A match from its first join to its end. */
#include "tests/simulator/scenarios/scenario.h"

static const network_path lossy = {
    .round_trip_ns = MILLISECONDS(80), .jitter_ns = MILLISECONDS(20), .loss_per_mille = 50};

Test(match, bots_agree_with_the_server_through_delay_and_loss) {
    for (uint64_t seed = 1; seed <= 10; seed++) {
        sim_world *world = scenario_world(seed, 60, 16, 0);
        for (uint32_t i = 0; i < 4; i++) {
            sim_peer_def def = peer_default_def();
            def.path = lossy;
            def.client.predict_ticks = i % 2 == 0 ? 0 : 20;
            world_add_peer(world, &def)->plays_bot = true;
        }
        world_run(world, SECONDS(10));
        for (uint32_t i = 0; i < 4; i++) {
            world->peers[i]->plays_bot = false;
        }
        scenario_settle(world);
        for (uint32_t i = 0; i < 4; i++) {
            const pawl_client_stats *stats = peer_stats(world->peers[i]);
            cr_assert_gt(stats->ticks_checked, 500);
            cr_assert_gt(stats->presses_confirmed, 0);
            cr_assert_eq(stats->presses_expired + stats->desyncs + stats->resumes, 0);
        }
        scenario_finish(world);
    }
}

Test(match, the_same_seed_gives_the_same_run) {
    uint64_t hashes[3];
    for (uint64_t run = 0; run < 3; run++) {
        sim_world *world = scenario_world(7 + run / 2, 60, 16, 0);
        scenario_peer(world, lossy)->plays_bot = true;
        world_run(world, SECONDS(3));
        hashes[run] = world->rooms[0].hashes[100];
        scenario_finish(world);
    }
    cr_assert_eq(hashes[0], hashes[1]);
    cr_assert_neq(hashes[0], hashes[2]);
}

Test(match, ten_seconds_are_as_many_ticks_as_the_rate_says) {
    static const uint32_t rates[] = {1, 15, 30, 60, 1000};
    for (size_t i = 0; i < PAWL_COUNT(rates); i++) {
        sim_world *world = scenario_world(1, rates[i], 16, 0);
        scenario_peer(world, lossy);
        scenario_join(world);
        world_run(world, world->rooms[0].start_ns + SECONDS(10) - 1 - world->now_ns);
        cr_assert_eq(world->rooms[0].tick, 10 * rates[i] - 1);
        world_run(world, 1);
        cr_assert_eq(world->rooms[0].tick, 10 * rates[i]);
        scenario_finish(world);
    }
}

Test(match, the_server_catches_up_after_a_stall_and_loses_no_press) {
    sim_world *world = scenario_world(1, 60, 16, 0);
    sim_peer *peer = scenario_peer(world, lossy);
    scenario_join(world);
    peer->taps_left = 60;
    world_run(world, SECONDS(1));
    world->server_stopped_until_ns = world->now_ns + SECONDS(1);
    scenario_settle(world);
    cr_assert_eq(scenario_tally(peer)->presses[TALLY_FIRE], 60);
    cr_assert_eq(world->rooms[0].tick,
                 (uint64_t)((world->now_ns - world->rooms[0].start_ns) * 60 / PAWL_SECOND_NS));
    scenario_finish(world);
}

Test(match, a_late_joiner_starts_from_a_snapshot) {
    sim_world *world = scenario_world(1, 60, 16, 2000);
    scenario_peer(world, lossy)->plays_bot = true;
    world_run(world, SECONDS(30));
    const sim_peer *late = scenario_peer(world, lossy);
    scenario_join(world);
    world_run(world, SECONDS(2));
    cr_assert_gt(peer_stats(late)->confirmed_tick, 1850);
    cr_assert_lt(peer_stats(late)->ticks_checked, 300);
    cr_assert_gt(peer_stats(late)->ticks_checked, 100);
    scenario_finish(world);
}

Test(match, it_waits_for_enough_players) {
    pawl_server_def def = pawl_server_default_def();
    def.min_players = 2;
    sim_world *world = world_create(1, &def);
    const sim_peer *first = scenario_peer(world, lossy);
    world_run(world, SECONDS(40));
    cr_assert_eq(pawl_client_get_status(first->client), PAWL_CLIENT_WAITING);
    cr_assert_eq(pawl_server_get_stats(world->server)->ticks, 0);
    scenario_peer(world, lossy);
    scenario_join(world);
    cr_assert_eq(peer_stats(first)->resumes, 0);
    scenario_finish(world);
}

static bool server_is_finished(const sim_world *world) {
    return pawl_server_is_finished(world->server);
}

static void expect_end(const sim_peer *peer, uint64_t tick) {
    cr_assert_eq(pawl_client_get_status(peer->client), PAWL_CLIENT_ENDED);
    cr_assert_eq(peer->event_counts[PAWL_CLIENT_MATCH_END], 1);
    cr_assert_eq(peer_stats(peer)->confirmed_tick, tick);
    cr_assert_eq(peer_stats(peer)->confirmed_hash, peer->world->rooms[0].hashes[tick]);
}

Test(match, every_client_ends_on_the_last_tick_despite_loss) {
    for (uint64_t seed = 1; seed <= 20; seed++) {
        pawl_server_def def = pawl_server_default_def();
        def.max_ticks = 240;
        def.max_matches = 1;
        sim_world *world = world_create(seed, &def);
        const sim_peer *peer = scenario_peer(
            world, (network_path){.round_trip_ns = MILLISECONDS(100), .loss_per_mille = 300});
        cr_assert(world_run_until(world, server_is_finished, SECONDS(12)), "%s", world->failure);
        world_run(world, SECONDS(1));
        expect_end(peer, 240);
        cr_assert_eq(world->rooms[0].end_reason, PAWL_END_TICK_LIMIT);
        scenario_finish(world);
    }
}

Test(match, a_stopped_server_tells_its_clients_and_waits_a_second_at_most) {
    sim_world *world = scenario_world(1, 60, 16, 0);
    const sim_peer *peer = scenario_peer(world, lossy);
    sim_peer *deaf = scenario_peer(world, lossy);
    scenario_join(world);
    deaf->path.is_cut_down = true;
    pawl_server_stop(world->server, world->now_ns);
    cr_assert(world_run_until(world, server_is_finished, MILLISECONDS(1100)), "%s", world->failure);
    expect_end(peer, world->rooms[0].tick);
    cr_assert_eq(world->rooms[0].end_reason, PAWL_END_SHUTDOWN);
    scenario_finish(world);
}

Test(match, it_ends_when_the_last_player_has_left) {
    sim_world *world = scenario_world(1, 60, 16, 0);
    const sim_peer *peer = scenario_peer(world, lossy);
    scenario_join(world);
    pawl_client_leave(peer->client);
    world_run(world, MILLISECONDS(400));
    cr_assert_eq(pawl_client_get_status(peer->client), PAWL_CLIENT_ENDED);
    cr_assert_eq(world->rooms[0].end_reason, PAWL_END_EMPTY);
    cr_assert_eq(pawl_server_get_stats(world->server)->connections, 0);
    world_run(world, MILLISECONDS(200));
    cr_assert_eq(pawl_server_deadline_ns(world->server), PAWL_NO_DEADLINE);
    scenario_finish(world);
}
