/* Connects a source of input to the client, once the server has said which game it is. */
#include "client/program/pilot.h"

static pawl_result prepare(pawl_pilot *pilot, const pawl_game *game, pawl_error *error) {
    if (pilot->script != NULL) {
        return pawl_script_bind(pilot->script, game, error);
    }
    if (pilot->options->bot) {
        pawl_bot_destroy(pilot->bot);
        pilot->bot = NULL;
        return pawl_bot_create(game, (uint64_t)pawl_now_ns(), &pilot->bot, error);
    }
    if (pilot->options->headless || pilot->options->spectate) {
        return PAWL_OK;
    }
    return pawl_bindings_load(&pilot->bindings, game, error);
}

pawl_result pawl_pilot_open(pawl_pilot *pilot, const pawl_play_options *options,
                            const pawl_game *const *games, pawl_error *error) {
    *pilot = (pawl_pilot){.options = options};
    pawl_result result = PAWL_OK;
    if (options->script_path != NULL) {
        result = pawl_script_load(options->script_path, &pilot->script, error);
    }
    if (result != PAWL_OK || games[0] == NULL) {
        return result;
    }
    for (uint32_t i = 1; games[i] != NULL; i++) {
        if (prepare(pilot, games[i], NULL) == PAWL_OK) {
            return PAWL_OK;
        }
    }
    return prepare(pilot, games[0], error);
}

void pawl_pilot_close(pawl_pilot *pilot) {
    pawl_script_destroy(pilot->script);
    pawl_bot_destroy(pilot->bot);
    *pilot = (pawl_pilot){0};
}

pawl_result pawl_pilot_take_control(pawl_pilot *pilot, pawl_client *client, int64_t start_ns,
                                    pawl_error *error) {
    const pawl_result result = prepare(pilot, pawl_client_game(client), error);
    if (result != PAWL_OK) {
        return result;
    }
    pilot->client = client;
    pilot->start_ns = start_ns;
    if (!pilot->options->spectate) {
        pawl_bindings_connect(&pilot->bindings, pawl_client_controls(client, 0));
    }
    return PAWL_OK;
}

int64_t pawl_pilot_play(pawl_pilot *pilot, int64_t now_ns) {
    pawl_client *client = pilot->client;
    if (client == NULL) {
        return INT64_MAX;
    }
    if (pilot->bot != NULL && pawl_client_state(client) != NULL) {
        pawl_bot_play(pilot->bot, pawl_client_state(client), pawl_client_setup(client),
                      pawl_client_slot(client, 0), pawl_client_controls(client, 0));
    }
    if (pilot->script == NULL || pawl_script_actions_left(pilot->script) == 0) {
        return INT64_MAX;
    }
    pawl_script_play(pilot->script, now_ns - pilot->start_ns, pawl_client_controls(client, 0));
    const int64_t next_ns = pawl_script_next_ns(pilot->script);
    return next_ns == INT64_MAX ? INT64_MAX : pilot->start_ns + next_ns;
}
