/* A game's end of its match reaches every client, and only those of its room. */
#include "tests/simulator/scenarios/scenario.h"

#include <string.h>

typedef struct ending {
    uint32_t reason;
    uint32_t result_count;
    pawl_player_result results[4];
} ending;

static void note_end(sim_peer *peer, const pawl_client_event *event) {
    if (event->kind == PAWL_CLIENT_MATCH_END) {
        ending *seen = peer->user;
        cr_assert_str_eq(event->text, "as ordered");
        cr_assert_leq(event->result_count, PAWL_COUNT(seen->results));
        *seen = (ending){.reason = event->reason, .result_count = event->result_count};
        memcpy(seen->results, event->results, event->result_count * sizeof *event->results);
    }
}

static void end_by(const char *order, pawl_end_reason reason) {
    sim_world *world = scenario_world(1, 60, 8, 0);
    ending seen[3] = {0};
    for (uint32_t i = 0; i <= PAWL_COUNT(seen); i++) {
        sim_peer_def def = peer_default_def();
        def.path = (network_path){.round_trip_ns = MILLISECONDS(100), .loss_per_mille = 100};
        def.client.player_count = (uint32_t[]){2, 1, 0, 1}[i];
        def.client.players[1].name = "Bo";
        def.client.simulates = i != 1;
        def.client.room = i < PAWL_COUNT(seen) ? "main" : "other";
        sim_peer *peer = world_add_peer(world, &def);
        peer->user = &seen[i % PAWL_COUNT(seen)];
        peer->on_event = note_end;
        peer->taps_left = 3 + i;
        peer->taps_left *= def.client.player_count > 0;
        scenario_settle(world);
    }
    const pawl_bytes command = {(const uint8_t *)order, strlen(order)};
    cr_assert_eq(pawl_server_send_command(world->server, "main", command, NULL), PAWL_OK);
    world_run(world, SECONDS(3));
    for (uint32_t i = 0; i < PAWL_COUNT(seen); i++) {
        const pawl_player_result *results = seen[i].results;
        cr_assert(seen[i].reason == reason && seen[i].result_count == 3);
        cr_assert(results[1].slot == 1 && results[1].place == 2 && results[1].score == 3);
        cr_assert(results[2].slot == 2 && results[2].place == 3 && results[2].score == 4);
        cr_assert_str_eq(results[1].name, "Bo");
    }
    cr_assert_eq(pawl_client_get_status(world->peers[3]->client), PAWL_CLIENT_PLAYING);
    scenario_finish(world);
}

Test(results, a_finished_match_gives_players_and_spectators_the_same_results) {
    end_by("finish", PAWL_END_FINISHED);
}

Test(results, a_failed_match_ends_only_its_own_room) {
    end_by("fail", PAWL_END_FAILED);
}

static void count_predicted_commands(sim_peer *peer) {
    const pawl_view *view = pawl_client_view(peer->client);
    *(bool *)peer->user |= view != NULL && tally_slot_of(view->current, 0)->command_count == 1 &&
                           tally_slot_of(view->confirmed, 0)->command_count == 0;
}

Test(results, a_command_is_in_its_senders_picture_before_it_is_confirmed) {
    sim_world *world = scenario_world(1, 60, 8, 0);
    sim_peer *peer = scenario_peer(world, (network_path){.round_trip_ns = MILLISECONDS(150)});
    scenario_join(world);
    world_run(world, SECONDS(2));
    bool was_predicted = false;
    peer->user = &was_predicted;
    peer->after_frame = count_predicted_commands;
    peer->commands_left = 1;
    world_run(world, MILLISECONDS(70));
    cr_assert(was_predicted);
    scenario_settle(world);
    cr_assert_eq(peer->settled_ids[0], 1);
    scenario_finish(world);
}
