/* A local client on a virtual clock. */
#include "tests/client/local/sofa.h"

#include <string.h>
#include <unistd.h>

static void obey(const pawl_command *command, const pawl_record *record,
                 pawl_step_context *context) {
    const uint8_t order = command->data.size > 0 ? command->data.data[0] : 0;
    if (order == REFEREE_REJECT) {
        pawl_step_reject(context, command);
    } else if (order == REFEREE_CLOSE) {
        pawl_step_set_open(context, false);
    } else if (order == REFEREE_FAIL) {
        pawl_step_fail(context, "foul");
    } else if (order == REFEREE_FINISH) {
        int64_t score = 0;
        for (uint32_t i = 0; i < record->server_command_count; i++) {
            score += record->server_commands[i].data[0];
        }
        pawl_step_set_result(context, 0, 1, score);
        pawl_step_finish(context, "won");
    }
}

static void referee_step(pawl_state *state, const pawl_record *record, pawl_step_context *context) {
    tally_game.step(state, record, context);
    for (uint32_t i = 0; i < record->command_count; i++) {
        obey(&record->commands[i], record, context);
    }
}

static void hear(void *user, const pawl_client_event *event) {
    test_sofa *sofa = user;
    sofa->counts[event->kind]++;
    if (sofa->log_count < SOFA_LOG_ENTRIES) {
        sofa->log[sofa->log_count++] = *event;
    }
    if (event->kind == PAWL_CLIENT_BEFORE_STEP || event->kind == PAWL_CLIENT_STEP) {
        cr_assert_eq(pawl_state_tick(event->state) + (event->kind != PAWL_CLIENT_STEP),
                     event->tick);
    } else if (event->kind == PAWL_CLIENT_CONFIRMED) {
        sofa->host_command_count += event->record->server_command_count;
    } else if (event->kind == PAWL_CLIENT_MATCH_END) {
        sofa->end = *event;
    }
}

void sofa_init(test_sofa *sofa) {
    *sofa = (test_sofa){.game = tally_game,
                        .local = pawl_local_default_def(),
                        .def = pawl_client_default_def(),
                        .now_ns = 12345 * MS};
    sofa->game.step = referee_step;
    pawl_match_header_init(&sofa->header, &sofa->game);
    sofa->local.header = &sofa->header;
    sofa->def.game = &sofa->game;
    sofa->def.local = &sofa->local;
    sofa->def.user = sofa;
    sofa->def.on_event = hear;
}

void sofa_record(test_sofa *sofa) {
    snprintf(sofa->path, sizeof sofa->path, "/tmp/pawl-local-XXXXXX");
    const int file = mkstemp(sofa->path);
    cr_assert(file >= 0 && close(file) == 0 && remove(sofa->path) == 0);
    sofa->local.record_path = sofa->path;
}

void sofa_create(test_sofa *sofa) {
    pawl_error error = {0};
    cr_assert_eq(pawl_client_create(&sofa->def, &sofa->client, &error), PAWL_OK, "%s",
                 error.message);
}

void sofa_start(test_sofa *sofa) {
    sofa_create(sofa);
    sofa_frame(sofa, 0);
}

void sofa_frame(test_sofa *sofa, int64_t frame_ns) {
    sofa->now_ns += frame_ns;
    pawl_client_update(sofa->client, sofa->now_ns);
}

void sofa_run_to_end(test_sofa *sofa, int64_t frame_ns) {
    for (int i = 0; i < 100000 && pawl_client_get_status(sofa->client) < PAWL_CLIENT_ENDED; i++) {
        sofa_frame(sofa, frame_ns);
    }
    cr_assert_eq(pawl_client_get_status(sofa->client), PAWL_CLIENT_ENDED);
}

void sofa_close(test_sofa *sofa) {
    pawl_client_destroy(sofa->client);
    if (sofa->path[0] != '\0') {
        remove(sofa->path);
    }
}

void sofa_expect_refusal(test_sofa *sofa, pawl_result result, const char *words) {
    pawl_error error = {0};
    pawl_client *client = NULL;
    cr_assert_eq(pawl_client_create(&sofa->def, &client, &error), result, "%s", error.message);
    cr_assert_null(client);
    cr_assert_not_null(strstr(error.message, words), "%s", error.message);
}

uint32_t sofa_command(test_sofa *sofa, uint32_t player, const char *text) {
    uint32_t id = 0;
    const pawl_bytes bytes = {(const uint8_t *)text, strlen(text)};
    cr_assert_eq(pawl_client_send_command(sofa->client, player, bytes, &id, NULL), PAWL_OK);
    return id;
}

void sofa_tap(pawl_client *client, uint32_t player) {
    pawl_client_set_button(client, player, TALLY_FIRE, true);
    pawl_client_set_button(client, player, TALLY_FIRE, false);
}

uint64_t sofa_tick(const test_sofa *sofa) {
    return pawl_state_tick(pawl_client_state(sofa->client));
}

const pawl_player *sofa_player(const test_sofa *sofa, uint32_t slot) {
    return pawl_state_player(pawl_client_state(sofa->client), slot);
}

const tally_slot *sofa_tally(const test_sofa *sofa, uint32_t slot) {
    return tally_slot_of(pawl_client_state(sofa->client), slot);
}

pawl_replay_verdict sofa_verify(const test_sofa *sofa) {
    pawl_replay_reader *reader = NULL;
    pawl_replay_verdict verdict;
    pawl_error error = {0};
    cr_assert_eq(pawl_replay_open(sofa->path, &reader, &error), PAWL_OK, "%s", error.message);
    cr_assert_eq(pawl_replay_verify(reader, &sofa->game, &verdict, &error), PAWL_OK, "%s",
                 error.message);
    pawl_replay_close(reader);
    return verdict;
}
