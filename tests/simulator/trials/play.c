/* Trials of how a match feels: over a bad path, and while one player is away. */
#include "tests/simulator/trials/trials.h"

#include "common/base/integer.h"

enum {
    PLAYERS = 4
};

/* Longer than any response, and no multiple of a tick. */
static const int64_t tap_interval_ns = MILLISECONDS(307);

typedef struct tapper {
    uint32_t taps;
    uint32_t taps_dated;
    uint32_t taps_stepped;
    uint32_t taps_shown;
    int64_t tap_ns[TRIAL_TAPS];
    uint64_t tap_tick[TRIAL_TAPS]; /* of the picture at that time */
    int64_t total_ns;
    int64_t worst_ns;
    uint64_t worst_ticks;
} tapper;

static uint32_t presses_in(const pawl_state *state, const sim_peer *peer) {
    return tally_slot_of(state, pawl_client_slot(peer->client, 0))->presses[TALLY_FIRE];
}

static uint32_t presses_on_server(const sim_peer *peer) {
    const sim_room *room = peer_room(peer);
    return room != NULL && room->sim != NULL ? presses_in(pawl_sim_state(room->sim), peer) : 0;
}

static void tap_in_turn(sim_peer *peer) {
    tapper *log = peer->user;
    const int64_t now_ns = peer->world->now_ns;
    if (log->taps == 0 ||
        (log->taps < TRIAL_TAPS && now_ns >= log->tap_ns[0] + log->taps * tap_interval_ns)) {
        pawl_client_set_button(peer->client, 0, TALLY_FIRE, true);
        pawl_client_set_button(peer->client, 0, TALLY_FIRE, false);
        log->tap_ns[log->taps++] = now_ns;
    }
}

/* A frame may run two ticks, so only the steps tell which of them had the press. */
static void watch_steps(sim_peer *peer, const pawl_client_event *event) {
    tapper *log = peer->user;
    if (event->kind != PAWL_CLIENT_STEP) {
        return;
    }
    for (; log->taps_stepped < pawl_min_u64(presses_in(event->state, peer), log->taps);
         log->taps_stepped++) {
        const bool is_same_frame = log->taps_stepped >= log->taps_dated;
        const uint64_t ticks = is_same_frame ? 0 : event->tick - log->tap_tick[log->taps_stepped];
        log->worst_ticks = pawl_max_u64(log->worst_ticks, ticks);
    }
}

static void watch_picture(sim_peer *peer) {
    tapper *log = peer->user;
    const pawl_state *picture = pawl_client_view(peer->client)->current;
    const uint64_t tick = pawl_state_tick(picture);
    for (; log->taps_dated < log->taps; log->taps_dated++) {
        log->tap_tick[log->taps_dated] = tick;
    }
    for (; log->taps_shown < pawl_min_u64(presses_in(picture, peer), log->taps);
         log->taps_shown++) {
        const int64_t response_ns = peer->world->now_ns - log->tap_ns[log->taps_shown];
        log->total_ns += response_ns;
        log->worst_ns = pawl_max_i64(log->worst_ns, response_ns);
    }
}

typedef struct play_counts {
    uint64_t ticks;
    uint64_t late;
    uint64_t stalls;
    uint64_t rollbacks;
    uint64_t rollback_ticks;
    uint64_t desyncs;
} play_counts;

static play_counts count_play(const sim_world *world) {
    const pawl_server_stats *server = pawl_server_get_stats(world->server);
    play_counts counts = {.ticks = server->ticks,
                          .late = server->inputs_late,
                          .stalls = trial_stalls(world, world->peer_count)};
    for (uint32_t i = 0; i < world->peer_count; i++) {
        const pawl_client_stats *stats = peer_stats(world->peers[i]);
        counts.rollbacks += stats->rollbacks;
        counts.rollback_ticks += stats->rollback_ticks;
        counts.desyncs += stats->desyncs;
    }
    return counts;
}

static double share(uint64_t part, uint64_t whole) {
    return whole == 0 ? 0 : (double)part / (double)whole;
}

play_figures trial_play(trial_run *run, network_path path, uint32_t predict_ticks) {
    sim_world *world = world_create(run->seed, NULL);
    sim_peer_def def = peer_default_def();
    def.path = path;
    def.client.predict_ticks = predict_ticks;
    trial_add_players(world, &def, PLAYERS);

    tapper log = {0};
    sim_peer *peer = world->peers[0];
    peer->user = &log;
    peer->on_frame = tap_in_turn;
    peer->after_frame = watch_picture;
    peer->on_event = watch_steps;
    const int64_t duration_ns = (TRIAL_TAPS + 1) * tap_interval_ns;
    const play_counts before = count_play(world);
    world_run(world, duration_ns);
    const play_counts after = count_play(world);
    trial_await(world, world_is_settled, "the last press");
    world_check_accounts(world);

    const play_figures figures = {
        .presses = presses_on_server(peer),
        .desyncs = count_play(world).desyncs,
        .stalls_per_minute =
            share(after.stalls - before.stalls, PLAYERS) * 60000 / trial_ms(duration_ns),
        .late_percent =
            100 * share(after.late - before.late, (after.ticks - before.ticks) * PLAYERS),
        .rollback_ticks =
            share(after.rollback_ticks - before.rollback_ticks, after.rollbacks - before.rollbacks),
        .worst_response_ticks = log.worst_ticks,
        .taps_shown = log.taps_shown,
        .mean_response_ms = trial_ms(log.total_ns) / TRIAL_TAPS,
        .worst_response_ms = trial_ms(log.worst_ns)};
    trial_finish(run, world);
    return figures;
}

outage_figures trial_outage(trial_run *run, outage_kind kind, int64_t duration_ns) {
    sim_world *world = world_create(run->seed, NULL);
    sim_peer_def def = peer_default_def();
    def.path = trial_path(100, 10, 1);
    trial_add_players(world, &def, PLAYERS);
    sim_peer *peer = world->peers[PLAYERS - 1];
    const uint32_t slot = pawl_client_slot(peer->client, 0);
    const uint64_t stalls_before = trial_stalls(world, PLAYERS - 1);

    peer->stopped_until_ns = kind == OUTAGE_STOPPED ? world->now_ns + duration_ns : 0;
    peer->path.is_cut_up = peer->path.is_cut_down = kind == OUTAGE_CUT_OFF;
    world_run(world, duration_ns);
    peer->path = def.path;
    const int64_t end_ns = world->now_ns;
    trial_await(world, trial_last_peer_is_live, "the client to come back");
    outage_figures figures = {.return_ms = trial_ms(world->now_ns - end_ns)};

    peer->taps_left = 1;
    world_run(world, SECONDS(2));
    figures.has_slot_back =
        pawl_client_slot(peer->client, 0) == slot && presses_on_server(peer) == 1;
    figures.stalls_of_others = trial_stalls(world, PLAYERS - 1) - stalls_before;
    trial_finish(run, world);
    return figures;
}
