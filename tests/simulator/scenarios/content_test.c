/* A joiner gets the content that it lacks, and no other. */
#include "tests/simulator/scenarios/scenario.h"

enum {
    BLOB_BYTES = 100000
};

static sim_world *content_world(void) {
    pawl_server_def def = pawl_server_default_def();
    pawl_content *content = world_make_content(3, BLOB_BYTES);
    def.content = content;
    sim_world *world = world_create(1, &def);
    world->owned_content[0] = content;
    world->owned_content[1] = world_make_content(2, BLOB_BYTES);
    return world;
}

Test(content, each_client_fetches_only_the_blobs_that_it_lacks) {
    sim_world *world = content_world();
    const pawl_content *held[] = {NULL, world->owned_content[1], world->owned_content[0]};
    const uint64_t lacking[] = {3, 1, 0};
    for (uint32_t i = 0; i < PAWL_COUNT(held); i++) {
        sim_peer_def def = peer_default_def();
        def.path.round_trip_ns = MILLISECONDS(40);
        def.client.content = held[i];
        const sim_peer *peer = world_add_peer(world, &def);
        scenario_join(world);
        cr_assert_eq(peer_stats(peer)->bytes_in / BLOB_BYTES, lacking[i]);
        cr_assert_eq(pawl_client_setup(peer->client)->content_count, 3);
        cr_assert_str_eq(pawl_client_setup(peer->client)->content[2].name, "c");
    }
    scenario_settle(world);
    scenario_finish(world);
}

Test(content, a_long_download_outlasts_the_timeout_holds_no_slot_and_stalls_nobody) {
    sim_world *world = content_world();
    const sim_peer *witness =
        scenario_peer(world, (network_path){.round_trip_ns = MILLISECONDS(20)});
    scenario_join(world);
    const sim_peer *peer = scenario_peer(world, (network_path){.round_trip_ns = MILLISECONDS(150),
                                                               .loss_per_mille = 100,
                                                               .bytes_per_second = 30000});
    world_run(world, SECONDS(9));
    cr_assert_eq(pawl_client_get_status(peer->client), PAWL_CLIENT_CONNECTING);
    cr_assert_eq(pawl_server_get_stats(world->server)->players, 1);
    scenario_settle(world);
    cr_assert_eq(pawl_client_get_status(peer->client), PAWL_CLIENT_PLAYING);
    cr_assert_eq(peer_stats(witness)->stalls, 0);
    scenario_finish(world);
}

Test(content, a_client_that_resumes_fetches_nothing_again) {
    sim_world *world = content_world();
    sim_peer *peer = scenario_peer(world, (network_path){.round_trip_ns = MILLISECONDS(20)});
    scenario_join(world);
    const uint64_t bytes_before = peer_stats(peer)->bytes_in;
    peer->stopped_until_ns = world->now_ns + SECONDS(3);
    world_run(world, SECONDS(4));
    scenario_settle(world);
    cr_assert_eq(peer_stats(peer)->resumes, 1);
    cr_assert_lt(peer_stats(peer)->bytes_in - bytes_before, BLOB_BYTES);
    scenario_finish(world);
}
