/* Each way of not getting in has its own reason. */
#include "tests/simulator/scenarios/scenario.h"

static const network_path lossy = {.round_trip_ns = MILLISECONDS(50), .loss_per_mille = 200};

Test(refusals, no_server) {
    sim_world *world = world_create(1, NULL);
    scenario_expect_refusal(scenario_peer(world, (network_path){.is_cut_up = true}),
                            PAWL_ERROR_UNREACHABLE, "no server answered within 5.0 s");
    scenario_finish(world);
}

Test(refusals, a_full_room) {
    sim_world *world = scenario_world(1, 60, 1, 0);
    const sim_peer *first = scenario_peer(world, lossy);
    scenario_join(world);
    scenario_expect_refusal(scenario_peer(world, lossy), PAWL_ERROR_FULL, "room 'main' is full");
    cr_assert_eq(pawl_client_get_status(first->client), PAWL_CLIENT_PLAYING);
    scenario_finish(world);
}

Test(refusals, another_game_or_version) {
    pawl_game other = tally_game;
    other.name = "chess";
    pawl_game newer = tally_game;
    newer.version = 2;
    sim_world *world = world_create(1, NULL);
    sim_peer_def def = peer_default_def();
    def.client.game = &other;
    scenario_expect_refusal(world_add_peer(world, &def), PAWL_ERROR_GAME,
                            "'tally' version 1, and the client 'chess' version 1");
    def.client.game = &newer;
    scenario_expect_refusal(world_add_peer(world, &def), PAWL_ERROR_GAME,
                            "'tally' version 1, and the client 'tally' version 2");
    cr_assert_eq(pawl_server_get_stats(world->server)->ticks, 0);

    def.client.game = NULL;
    def.client.games = (const pawl_game *const[]){&other, &newer, &tally_game, NULL};
    const sim_peer *peer = world_add_peer(world, &def);
    scenario_join(world);
    cr_assert_eq(pawl_client_game(peer->client), &tally_game);
    scenario_finish(world);
}

Test(refusals, a_full_server) {
    pawl_server_def def = pawl_server_default_def();
    def.max_connections = 2;
    def.max_rooms = 1;
    sim_world *world = world_create(1, &def);
    scenario_peer(world, lossy);
    scenario_join(world);
    sim_peer_def elsewhere = peer_default_def();
    elsewhere.client.room = "other";
    scenario_expect_refusal(world_add_peer(world, &elsewhere), PAWL_ERROR_FULL, "rooms are in use");
    world_run(world, SECONDS(2));
    scenario_peer(world, lossy);
    scenario_join(world);
    scenario_expect_refusal(scenario_peer(world, lossy), PAWL_ERROR_FULL, "the server is full");
    scenario_finish(world);
}

Test(refusals, garbage_is_dropped_and_counted) {
    sim_world *world = world_create(1, NULL);
    sim_peer *peer = scenario_peer(world, (network_path){0});
    scenario_join(world);
    peer->taps_left = 20;
    const pawl_entropy entropy = world_entropy(world);
    for (uint32_t i = 0; i < 2000; i++) {
        uint8_t bytes[1400];
        entropy.fill(entropy.user, bytes, sizeof bytes);
        bytes[0] = (uint8_t)(i % 7); /* every kind of datagram, and the first connection's index */
        bytes[1] = bytes[2] = 0;
        const pawl_bytes datagram = {bytes, i % sizeof bytes};
        pawl_server_receive(world->server, &peer->address, datagram, world->now_ns);
        pawl_client_receive(peer->client, datagram, peer_clock_ns(peer));
        world_run(world, MILLISECONDS(1));
    }
    scenario_settle(world);
    cr_assert_eq(pawl_server_get_stats(world->server)->packets_rejected, 2000);
    cr_assert_eq(peer_stats(peer)->packets_rejected, 2000);
    cr_assert_eq(scenario_tally(peer)->presses[TALLY_FIRE], 20);
    scenario_finish(world);
}
