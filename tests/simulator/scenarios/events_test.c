/* The game's events, as the presentation gets them. */
#include "tests/simulator/scenarios/scenario.h"

enum {
    SHOT_COUNT = 100,
    SLOT_COUNT = 2
};

/* By slot, shot and pawl_event_status. */
typedef struct shot_log {
    uint32_t counts[SLOT_COUNT][SHOT_COUNT + 1][PAWL_EVENT_RESET + 1];
} shot_log;

static void log_shots(sim_peer *peer) {
    const pawl_view *view = pawl_client_view(peer->client);
    for (uint32_t i = 0; view != NULL && i < view->event_count; i++) {
        const pawl_view_event *seen = &view->events[i];
        const uint32_t shot = (uint32_t)seen->event.key;
        cr_assert(seen->event.slot < SLOT_COUNT && shot <= SHOT_COUNT);
        uint32_t *counts = ((shot_log *)peer->user)->counts[seen->event.slot][shot];
        if (seen->status == PAWL_EVENT_PREDICTED) {
            cr_assert_eq(counts[PAWL_EVENT_CONFIRMED], 0, "predicted after it was confirmed");
        }
        counts[seen->status]++;
    }
}

static sim_peer *add_watcher(sim_world *world, network_path path, uint32_t predict_ticks,
                             shot_log *log) {
    sim_peer_def def = peer_default_def();
    def.path = path;
    def.client.predict_ticks = predict_ticks;
    sim_peer *peer = world_add_peer(world, &def);
    peer->user = log;
    peer->after_frame = log_shots;
    world_run(world, SECONDS(2));
    return peer;
}

static void expect_shot(const shot_log *log, uint32_t slot, uint32_t shot, uint32_t predicted,
                        uint32_t confirmed) {
    const uint32_t *counts = log->counts[slot][shot];
    cr_assert(
        counts[PAWL_EVENT_PREDICTED] == predicted && counts[PAWL_EVENT_CONFIRMED] == confirmed &&
            counts[PAWL_EVENT_CANCELLED] == 1 - confirmed,
        "shot %u of slot %u: %u predicted, %u confirmed, %u cancelled", shot, slot,
        counts[PAWL_EVENT_PREDICTED], counts[PAWL_EVENT_CONFIRMED], counts[PAWL_EVENT_CANCELLED]);
}

Test(events, own_shots_are_predicted_once_and_all_are_confirmed_once) {
    const network_path path = {
        .round_trip_ns = MILLISECONDS(150), .jitter_ns = MILLISECONDS(30), .loss_per_mille = 100};
    for (uint64_t seed = 1; seed <= 5; seed++) {
        sim_world *world = scenario_world(seed, 60, SLOT_COUNT, 0);
        shot_log logs[SLOT_COUNT] = {0};
        sim_peer *predicting = add_watcher(world, path, 40, &logs[0]);
        sim_peer *in_lockstep = add_watcher(world, path, 0, &logs[1]);
        predicting->taps_left = in_lockstep->taps_left = SHOT_COUNT;
        scenario_settle(world);
        world_run(world, SECONDS(2));
        for (uint32_t shot = 1; shot <= SHOT_COUNT; shot++) {
            expect_shot(&logs[0], 0, shot, 1, 1);
            expect_shot(&logs[0], 1, shot, 0, 1);
            expect_shot(&logs[1], 0, shot, 0, 1);
            expect_shot(&logs[1], 1, shot, 0, 1);
        }
        scenario_finish(world);
    }
}

static void expect_held_up_shot(int64_t cut_ns, uint32_t confirmed) {
    sim_world *world = scenario_world(1, 60, SLOT_COUNT, 0);
    shot_log log = {0};
    sim_peer *peer =
        add_watcher(world, (network_path){.round_trip_ns = MILLISECONDS(60)}, 20, &log);
    peer->path.is_cut_up = true;
    peer->taps_left = 1;
    world_run(world, cut_ns);
    peer->path.is_cut_up = false;
    world_run(world, SECONDS(3));
    expect_shot(&log, 0, 1, 1, confirmed);
    cr_assert_eq(scenario_tally(peer)->presses[TALLY_FIRE], confirmed);
    cr_assert_eq(peer->open_predictions, 0);
    scenario_finish(world);
}

Test(events, a_shot_that_a_late_input_moves_is_still_the_same_shot) {
    for (int64_t cut_ns = MILLISECONDS(80); cut_ns < MILLISECONDS(500);
         cut_ns += MILLISECONDS(100)) {
        expect_held_up_shot(cut_ns, 1);
    }
}

Test(events, a_shot_whose_press_expires_is_cancelled) {
    expect_held_up_shot(MILLISECONDS(800), 0);
}
