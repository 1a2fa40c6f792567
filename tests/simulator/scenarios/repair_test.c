/* Repairing a desync: under loss, in a game that never agrees, and at the server's pace. */
#include "tests/simulator/scenarios/scenario.h"

typedef struct findings {
    uint32_t count;
    uint32_t named_count; /* of those that came with the server's state */
    uint64_t tick;
    uint64_t field_count;
    pawl_difference field;
} findings;

static void note_desync(sim_peer *peer, const pawl_client_event *event) {
    findings *found = peer->user;
    if (event->kind != PAWL_CLIENT_DESYNC) {
        return;
    }
    found->count++;
    found->tick = event->tick;
    if (event->server_state != NULL) {
        found->named_count++;
        found->field_count = pawl_state_diff(event->state, event->server_state, &found->field, 1);
    }
}

static sim_peer *add_watched_peer(sim_world *world, const sim_peer_def *def, findings *found) {
    sim_peer *peer = world_add_peer(world, def);
    peer->user = found;
    peer->on_event = note_desync;
    return peer;
}

Test(repair, a_large_state_comes_through_heavy_loss_and_names_the_field) {
    for (uint64_t seed = 1; seed <= 10; seed++) {
        sim_world *world = scenario_world(seed, 60, 16, 500);
        const sim_peer *other = scenario_peer(world, (network_path){0});
        sim_peer_def def = peer_default_def();
        def.path =
            (network_path){.round_trip_ns = MILLISECONDS(150), .jitter_ns = MILLISECONDS(30)};
        def.client.predict_ticks = seed % 2 == 0 ? 0 : 20;
        def.client.flip_tick = 300;
        findings found = {0};
        sim_peer *peer = add_watched_peer(world, &def, &found);
        scenario_join(world);
        peer->path.loss_per_mille = 300;
        peer->taps_left = 150;
        world_run(world, SECONDS(8));
        scenario_settle(world);
        cr_assert(found.count == 1 && found.tick == 300 && found.field_count == 1, "seed %" PRIu64,
                  seed);
        cr_assert_str_eq(found.field.path, "slots[0].position");
        cr_assert_eq(peer_stats(peer)->repairs, 1);
        cr_assert_eq(peer_stats(other)->stalls, 0);
        scenario_finish(world);
    }
}

Test(repair, a_desync_just_before_an_outage_is_still_reported_and_repaired) {
    sim_world *world = scenario_world(1, 60, 16, 0);
    sim_peer_def def = peer_default_def();
    def.client.flip_tick = 120;
    findings found = {0};
    sim_peer *peer = add_watched_peer(world, &def, &found);
    world_run(world, MILLISECONDS(1900));
    peer->path.is_cut_up = true;
    world_run(world, SECONDS(10));
    cr_assert(peer_stats(peer)->desyncs == 1 && peer_stats(peer)->repairs == 0);
    peer->path.is_cut_up = false;
    scenario_settle(world);
    cr_assert(found.count == 1 && found.tick == 120);
    cr_assert_eq(peer_stats(peer)->repairs, 1);
    scenario_finish(world);
}

static void step_wrongly(pawl_state *state, const pawl_record *record, pawl_step_context *context) {
    tally_game.step(state, record, context);
    tally_world *world = state->arrays[TALLY_WORLD_ARRAY].items;
    world->mix ^= 1;
}

Test(repair, a_client_that_is_wrong_on_every_tick_gets_two_states_a_second_and_hurts_nobody) {
    pawl_game broken = tally_game;
    broken.step = step_wrongly;
    sim_world *world = scenario_world(1, 60, 16, 0);
    sim_peer *other = scenario_peer(world, (network_path){0});
    scenario_join(world);
    sim_peer_def def = peer_default_def();
    def.client.game = &broken;
    def.client.flip_tick = UINT64_MAX; /* never comes, but tells the referee to expect desyncs */
    findings found = {0};
    sim_peer *peer = add_watched_peer(world, &def, &found);
    other->taps_left = 100;
    world_run(world, SECONDS(30));
    cr_assert_str_empty(world->failure, "%s", world->failure);

    const pawl_client_stats *stats = peer_stats(peer);
    cr_assert(stats->repairs >= 50 && stats->repairs <= 60, "%" PRIu64, stats->repairs);
    cr_assert_eq(found.count, stats->repairs);
    cr_assert_gt(found.named_count, 0);
    cr_assert_str_eq(found.field.path, "tally.mix");
    cr_assert_eq(pawl_client_get_status(peer->client), PAWL_CLIENT_PLAYING);
    cr_assert_eq(peer->event_counts[PAWL_CLIENT_JOINED], 1);
    cr_assert_eq(scenario_tally(other)->presses[TALLY_FIRE], 100);
    cr_assert_eq(peer_stats(other)->stalls + peer_stats(other)->desyncs, 0);
    scenario_finish(world);
}
