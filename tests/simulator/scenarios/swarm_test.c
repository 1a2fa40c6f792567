/* Large commands from many players at once, on links that lose packets. */
#include "common/games/swarm/state.h"
#include "tests/simulator/scenarios/scenario.h"

#include <pawl/synctest.h>

enum {
    BOTS = 8,
    ROUNDS = 3,
    WHOLE_ARMY_BYTES = 9 + 2 * 250
};

/* The orders that one machine has been given, counted apart from the game. */
typedef struct order_log {
    uint64_t digest;
    uint32_t counts[BOTS];
    uint32_t whole_army_count;
    uint32_t most_in_a_tick;
} order_log;

typedef struct server_watch {
    order_log log;
    pawl_synctest *synctest;
} server_watch;

static void log_orders(order_log *log, const pawl_record *record) {
    const uint64_t prime = UINT64_C(1099511628211);
    for (uint32_t i = 0; i < record->command_count; i++) {
        const pawl_command *command = &record->commands[i];
        cr_assert_eq(command->id, ++log->counts[command->slot], "an order is lost or doubled");
        log->whole_army_count += command->data.size == WHOLE_ARMY_BYTES;
        log->digest = (((log->digest ^ command->slot) * prime) ^ command->id) * prime;
        for (size_t k = 0; k < command->data.size; k++) {
            log->digest = (log->digest ^ command->data.data[k]) * prime;
        }
    }
    if (record->command_count > log->most_in_a_tick) {
        log->most_in_a_tick = record->command_count;
    }
}

static void watch_server(sim_world *world, const pawl_server_event *event) {
    server_watch *watch = world->user;
    pawl_error error = {0};
    if (event->kind == PAWL_SERVER_MATCH_START) {
        cr_assert_eq(pawl_synctest_create(&pawl_swarm_game, pawl_sim_header(event->sim), NULL, 1,
                                          &watch->synctest, NULL),
                     PAWL_OK);
    } else if (event->kind == PAWL_SERVER_TICK) {
        log_orders(&watch->log, event->record);
        cr_assert_eq(pawl_synctest_step(watch->synctest, event->record, &error), PAWL_OK, "%s",
                     error.message);
        cr_assert_eq(pawl_state_hash(pawl_sim_state(pawl_synctest_sim(watch->synctest))),
                     event->hash);
    }
}

static void watch_client(sim_peer *peer, const pawl_client_event *event) {
    if (event->kind == PAWL_CLIENT_CONFIRMED) {
        log_orders(peer->user, event->record);
    }
}

static void check_orders(const pawl_state *state, const order_log *log, uint64_t digest) {
    const swarm_world swarm = swarm_open(state);
    cr_assert_eq(log->digest, digest);
    cr_assert_eq(swarm.match->order_digest, digest);
    for (uint32_t slot = 0; slot < BOTS; slot++) {
        cr_assert_eq(log->counts[slot], ROUNDS);
        cr_assert_eq(swarm.armies[slot].order_count, ROUNDS);
        cr_assert_eq(swarm.armies[slot].rejected_count, 0);
    }
}

/* Lets the bots play until `tick`. */
static void play(sim_world *world, bool plays_bot, uint64_t tick) {
    for (uint32_t i = 0; i < BOTS; i++) {
        world->peers[i]->plays_bot = plays_bot;
    }
    while (world->rooms[0].tick < tick && world->failure[0] == '\0') {
        world_run(world, MILLISECONDS(50));
    }
}

Test(swarm, eight_bots_order_250_units_each_on_one_tick_at_ten_percent_loss) {
    server_watch watch = {0};
    order_log logs[BOTS] = {{0}};
    pawl_server_def server = pawl_server_default_def();
    server.game = &pawl_swarm_game;
    sim_world *world = world_create(5, &server);
    world->user = &watch;
    world->on_event = watch_server;
    for (uint32_t i = 0; i < BOTS; i++) {
        sim_peer_def def = peer_default_def();
        def.client.game = &pawl_swarm_game;
        def.client.predict_ticks = PAWL_PREDICT_AUTO;
        def.path = (network_path){.round_trip_ns = MILLISECONDS(80),
                                  .jitter_ns = MILLISECONDS(10),
                                  .loss_per_mille = 100};
        sim_peer *peer = world_add_peer(world, &def);
        peer->user = &logs[i];
        peer->on_event = watch_client;
    }
    scenario_join(world);

    const uint64_t period = SWARM_BOT_PERIOD_TICKS;
    const uint64_t start = (world->rooms[0].tick + period / 2) / period * period + period / 2;
    play(world, false, start);
    play(world, true, start + ROUNDS * period);
    play(world, false, start + ROUNDS * period + period / 2);

    cr_assert_str_empty(world->failure, "%s", world->failure);
    check_orders(pawl_sim_state(world->rooms[0].sim), &watch.log, watch.log.digest);
    cr_assert_geq(watch.log.whole_army_count, 2 * BOTS, "%u", watch.log.whole_army_count);
    /* Loss and each client's lead move some of a round's orders to a neighbouring record. */
    cr_assert_geq(watch.log.most_in_a_tick, BOTS / 2, "%u", watch.log.most_in_a_tick);
    for (uint32_t i = 0; i < BOTS; i++) {
        const sim_peer *peer = world->peers[i];
        check_orders(pawl_client_state(peer->client), &logs[i], watch.log.digest);
        cr_assert_eq(peer_stats(peer)->rollbacks + peer_stats(peer)->desyncs, 0);
    }
    pawl_synctest_destroy(watch.synctest);
    scenario_finish(world);
}
