/* A seed's schedule: what the players do, and what goes wrong meanwhile. */
#include "tests/simulator/seeds/run.h"

#include "common/base/integer.h"

#include <string.h>

/* Ends by the calm. Most are shorter than the silence that drops a link, and some far longer. */
static int64_t pick_end_ns(seed_run *run) {
    static const uint32_t longest_ms[] = {300, 1000, 3000, 3000, 30000};
    const int64_t length_ns =
        run_time_up_to(run, longest_ms[run_below(run, PAWL_COUNT(longest_ms))]);
    return pawl_min_i64(run->world->now_ns + length_ns, run->calm_ns);
}

static void tap(seed_run *run, run_member *member) {
    member->peer->taps_left = 1 + run_below(run, 12);
    member->peer->tap_interval_ns = run_time_up_to(run, run_one_in(run, 3) ? 5 : 200);
}

static void send_commands(seed_run *run, run_member *member) {
    member->peer->commands_left = 1 + run_below(run, 16);
    member->peer->max_command_bytes = run_one_in(run, 4) ? PAWL_MAX_COMMAND_BYTES : 16;
}

/* The game mixes them into its hash, so a client that misses one fails the referee. */
static void command_as_server(seed_run *run, run_member *member) {
    static const uint8_t zeros[PAWL_MAX_COMMAND_BYTES] = {0};
    for (uint32_t count = 1 + run_below(run, 20); count > 0; count--) {
        const pawl_bytes command = {zeros,
                                    run_below(run, run_one_in(run, 8) ? sizeof zeros + 1 : 8)};
        pawl_server_send_command(run->world->server, member->peer->def.client.room, command, NULL);
    }
}

static void scroll(seed_run *run, run_member *member) {
    const int32_t motion = (int32_t)run_below(run, 100001) - 50000;
    pawl_client *client = member->peer->client;
    if (member->peer->def.client.player_count > 0 &&
        pawl_client_get_status(client) == PAWL_CLIENT_PLAYING) {
        pawl_client_set_axis(client, 0, TALLY_WHEEL, motion);
        member->wheel += motion;
    }
}

static void change_path(seed_run *run, run_member *member) {
    const network_path old = member->peer->path;
    member->peer->path = run_pick_path(run);
    member->peer->path.is_cut_up = old.is_cut_up;
    member->peer->path.is_cut_down = old.is_cut_down;
}

static void change_frames(seed_run *run, run_member *member) {
    member->peer->frame_ns = MILLISECONDS(5) + run_time_up_to(run, 95);
}

static void cut(seed_run *run, run_member *member) {
    const uint32_t directions = run_below(run, 3);
    member->peer->path.is_cut_up = directions != 0;
    member->peer->path.is_cut_down = directions != 1;
    member->cut_until_ns = pick_end_ns(run);
    run_trace(run, "up %d, down %d, until %.3f s", directions != 0, directions != 1,
              (double)member->cut_until_ns / 1e9);
}

static void stop_client(seed_run *run, run_member *member) {
    member->peer->stopped_until_ns = pick_end_ns(run);
    run_trace(run, "until %.3f s", (double)member->peer->stopped_until_ns / 1e9);
}

static void stop_server(seed_run *run, run_member *member) {
    (void)member;
    const int64_t end_ns = pick_end_ns(run);
    run->world->server_stopped_until_ns = pawl_max_i64(run->world->server_stopped_until_ns, end_ns);
    run_trace(run, "until %.3f s", (double)end_ns / 1e9);
}

static void move(seed_run *run, run_member *member) {
    (void)run;
    peer_move(member->peer);
}

static void join(seed_run *run, run_member *member) {
    (void)member;
    if (run->member_count < RUN_MAX_PEERS) {
        run_add_member(run);
    }
}

static void leave(seed_run *run, run_member *member) {
    (void)run;
    member->was_told_to_leave = true;
    pawl_client_leave(member->peer->client);
}

static void kill_client(seed_run *run, run_member *member) {
    (void)run;
    peer_kill(member->peer);
}

typedef struct action {
    uint32_t weight;
    const char *name;
    void (*take)(seed_run *run, run_member *member);
} action;

static const action actions[] = {
    {14, "taps", tap},
    {8, "commands", send_commands},
    {2, "commands of the server", command_as_server},
    {4, "scrolls", scroll},
    {6, "another path", change_path},
    {2, "another frame time", change_frames},
    {6, "a partition", cut},
    {4, "a stall", stop_client},
    {1, "a stall of the server", stop_server},
    {3, "a new address", move},
    {3, "company", join},
    {1, "leaves", leave},
    {1, "is killed", kill_client},
};

static const action *pick_action(seed_run *run) {
    uint32_t total = 0;
    for (size_t i = 0; i < PAWL_COUNT(actions); i++) {
        total += actions[i].weight;
    }
    const action *picked = actions;
    for (uint32_t roll = run_below(run, total); roll >= picked->weight; picked++) {
        roll -= picked->weight;
    }
    return picked;
}

static void act(seed_run *run) {
    run_member *member = &run->members[run_below(run, run->member_count)];
    const action *picked = pick_action(run);
    if (member->peer->client != NULL || picked->take == join) {
        run_trace(run, "client %u: %s", member->peer->index, picked->name);
        picked->take(run, member);
    }
}

/* Ends the partitions that are over, and returns when the next is, or `limit_ns` if sooner. */
static int64_t mend_cuts(seed_run *run, int64_t limit_ns) {
    for (uint32_t i = 0; i < run->member_count; i++) {
        run_member *member = &run->members[i];
        if (member->cut_until_ns > run->world->now_ns) {
            limit_ns = pawl_min_i64(limit_ns, member->cut_until_ns);
        } else {
            member->peer->path.is_cut_up = member->peer->path.is_cut_down = false;
        }
    }
    return limit_ns;
}

static void run_until(seed_run *run, int64_t end_ns) {
    sim_world *world = run->world;
    while (world->failure[0] == '\0' && world->now_ns < end_ns) {
        world_run(world, mend_cuts(run, end_ns) - world->now_ns);
    }
}

/* Spectators alone would wait for ever, and rightly. */
static void find_a_player(seed_run *run) {
    bool has_player = run->witness != NULL;
    for (uint32_t i = 0; i < run->member_count; i++) {
        const run_member *member = &run->members[i];
        has_player |= member->peer->client != NULL && !member->was_told_to_leave &&
                      member->peer->def.client.player_count > 0 &&
                      strcmp(member->peer->def.client.room, "main") == 0;
    }
    if (!has_player) {
        const sim_peer_def def = peer_default_def();
        world_add_peer(run->world, &def);
    }
}

void run_faults(seed_run *run) {
    sim_world *world = run->world;
    const uint32_t pause_ms = (uint32_t)(run->calm_ns / PAWL_MILLISECOND_NS / 14);
    while (world->failure[0] == '\0' && world->now_ns < run->calm_ns) {
        act(run);
        run_until(run, pawl_min_i64(world->now_ns + run_time_up_to(run, pause_ms), run->calm_ns));
    }
}

void run_calm(seed_run *run) {
    sim_world *world = run->world;
    run_trace(run, "the faults stop");
    for (uint32_t i = 0; i < run->member_count; i++) {
        sim_peer *peer = run->members[i].peer;
        peer->path = (network_path){.round_trip_ns = run_time_up_to(run, 100)};
        peer->plays_bot = false;
    }
    /* The faults are not over until the last straggler has arrived. */
    for (size_t i = 0; i < world->network.count; i++) {
        run->calm_ns = pawl_max_i64(run->calm_ns, world->network.heap[i]->due_ns);
    }
    run_until(run, run->calm_ns);
    find_a_player(run);
}
