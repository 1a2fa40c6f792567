/* What the trials share. */
#include "tests/simulator/trials/trials.h"

#include <stdio.h>

enum {
    FRAMES_PER_STEER = 6
};

static const int64_t warm_up_ns = SECONDS(3);

network_path trial_path(int64_t round_trip_ms, int64_t jitter_ms, uint32_t loss_percent) {
    return (network_path){.round_trip_ns = MILLISECONDS(round_trip_ms),
                          .jitter_ns = MILLISECONDS(jitter_ms),
                          .loss_per_mille = loss_percent * 10};
}

void trial_steer(sim_peer *peer) {
    /* The address spreads the players' changes over the frames. */
    const int64_t frame = peer->world->now_ns / peer->frame_ns + peer->address.host[3];
    if (frame % FRAMES_PER_STEER == 0) {
        pawl_client_set_axis(peer->client, 0, 0,
                             pawl_random_between(&peer->world->random, -INT16_MAX, INT16_MAX));
    }
}

void trial_await(sim_world *world, bool (*condition)(const sim_world *world), const char *what) {
    if (!world_run_until(world, condition, SECONDS(60))) {
        world_fail(world, "waited in vain for %s", what);
    }
}

void trial_add_players(sim_world *world, const sim_peer_def *def, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        world_add_peer(world, def)->on_frame = trial_steer;
    }
    trial_await(world, world_all_playing, "all to join");
    world_run(world, warm_up_ns);
}

uint64_t trial_stalls(const sim_world *world, uint32_t peer_count) {
    uint64_t stalls = 0;
    for (uint32_t i = 0; i < peer_count; i++) {
        stalls += peer_stats(world->peers[i])->stalls;
    }
    return stalls;
}

bool trial_last_peer_is_live(const sim_world *world) {
    const sim_peer *peer = world->peers[world->peer_count - 1];
    return peer->joined_ns != 0 && pawl_client_get_status(peer->client) == PAWL_CLIENT_PLAYING &&
           peer_stats(peer)->tick >= world->rooms[0].tick;
}

double trial_ms(int64_t duration_ns) {
    return (double)duration_ns / (double)PAWL_MILLISECOND_NS;
}

void trial_finish(trial_run *run, sim_world *world) {
    for (uint32_t i = 0; i < world->peer_count; i++) {
        const pawl_client *client = world->peers[i]->client;
        if (client != NULL && pawl_client_error(client) != NULL) {
            world_fail(world, "a client failed: %s", pawl_client_error(client)->message);
        }
    }
    if (run->failure[0] == '\0') {
        snprintf(run->failure, sizeof run->failure, "%s", world->failure);
    }
    world_destroy(world);
}
