/* Faults that the seeded runner found, each cut down to its cause. */
#include "tests/simulator/scenarios/scenario.h"

static const network_path slow = {.round_trip_ns = MILLISECONDS(200)};

static sim_peer *add_flipping_peer(sim_world *world, uint32_t predict_ticks, uint64_t flip_tick) {
    sim_peer_def def = peer_default_def();
    def.path = slow;
    def.client.predict_ticks = predict_ticks;
    def.client.flip_tick = flip_tick;
    return world_add_peer(world, &def);
}

/* In the first two, the referee judges each frame. */
Test(seed_findings, a_picture_that_waits_for_a_repair_does_not_shake) {
    sim_world *world = scenario_world(1, 20, 4, 0);
    const sim_peer *peer = add_flipping_peer(world, 0, 40);
    world_run(world, SECONDS(4));
    scenario_settle(world);
    cr_assert_eq(peer_stats(peer)->repairs, 1);
    scenario_finish(world);
}

Test(seed_findings, a_desync_while_catching_up_leaves_no_picture_behind_the_confirmed_tick) {
    sim_world *world = scenario_world(1, 60, 4, 0);
    sim_peer *peer = add_flipping_peer(world, 4, 150);
    world_run(world, SECONDS(2));
    peer->stopped_until_ns = SECONDS(3) + MILLISECONDS(500);
    world_run(world, SECONDS(3));
    scenario_settle(world);
    cr_assert_eq(peer_stats(peer)->repairs, 1);
    scenario_finish(world);
}

Test(seed_findings, a_room_that_waits_for_players_is_kept_for_a_dropped_spectator) {
    sim_world *world = scenario_world(1, 60, 4, 0);
    sim_peer_def def = peer_default_def();
    def.client.player_count = 0;
    sim_peer *spectator = world_add_peer(world, &def);
    world_run(world, SECONDS(1));
    spectator->stopped_until_ns = SECONDS(5);
    world_run(world, SECONDS(5));
    cr_assert_eq(pawl_client_get_status(spectator->client), PAWL_CLIENT_WAITING);
    cr_assert_eq(peer_stats(spectator)->resumes, 1);

    peer_kill(spectator);
    world_run(world, pawl_server_default_def().grace_ns + SECONDS(3));
    cr_assert_eq(pawl_server_get_stats(world->server)->rooms, 0, "but not for ever");
    scenario_finish(world);
}

/* Holds up everything that the client sends after its handshake. */
static void hold_up_the_join(sim_world *world, const network_datagram *datagram) {
    if (!datagram->is_up && pawl_server_get_stats(world->server)->connections == 1) {
        world->peers[0]->path.round_trip_ns = SECONDS(7);
        world->on_datagram = NULL;
    }
}

Test(seed_findings, a_join_that_was_held_up_does_not_oust_the_connection_that_followed_it) {
    sim_world *world = scenario_world(1, 60, 4, 0);
    sim_peer *peer = scenario_peer(world, (network_path){.round_trip_ns = MILLISECONDS(20)});
    world->on_datagram = hold_up_the_join;
    world_run(world, MILLISECONDS(2500));
    peer->path.round_trip_ns = MILLISECONDS(20);
    world_run(world, SECONDS(7));
    cr_assert_eq(pawl_client_get_status(peer->client), PAWL_CLIENT_PLAYING);
    cr_assert_eq(peer_stats(peer)->resumes, 0);
    scenario_finish(world);
}

/* It comes back just before the server's ring of 15 s would have lost its first record. */
Test(seed_findings, a_joiner_with_more_records_to_fetch_than_it_can_hold_catches_up) {
    for (int64_t back_ms = 16400; back_ms <= 17000; back_ms += 150) {
        pawl_server_def def = pawl_server_default_def();
        def.min_players = 2;
        sim_world *world = world_create(1, &def);
        sim_peer *peer = scenario_peer(world, slow);
        world_run(world, SECONDS(2));
        peer->stopped_until_ns = MILLISECONDS(back_ms); /* with a state, but no clock yet */
        scenario_peer(world, slow);
        world_run(world, SECONDS(19));
        cr_assert_eq(pawl_client_get_status(peer->client), PAWL_CLIENT_PLAYING);
        scenario_finish(world);
    }
}
