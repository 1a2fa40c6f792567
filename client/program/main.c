/* pawl-client: checks all that it can before connecting, plays, and sums up. */
#include "client/program/play.h"
#include "client/program/signals.h"

static pawl_result open_client(pawl_play *play, const pawl_game *game, pawl_error *error) {
    pawl_client_def def = play->options->client;
    def.game = game;
    def.games = game == NULL ? pawl_game_library_all(play->library) : NULL;
    def.has_view = play->stage.list != NULL;
    def.link_faults.seed = (uint64_t)pawl_now_ns();
    def.user = play;
    def.on_event = pawl_play_on_event;
    return pawl_client_create(&def, &play->client, error);
}

static pawl_result open_all(pawl_play *play, pawl_error *error) {
    const pawl_play_options *options = play->options;
    const pawl_game *chosen[2] = {NULL, NULL};
    pawl_result result = pawl_shared_open_games(&options->shared, &play->library, chosen, error);
    if (result == PAWL_OK) {
        const pawl_game *const *all = pawl_game_library_all(play->library);
        result = pawl_pilot_open(&play->pilot, options, chosen[0] != NULL ? chosen : all, error);
    }
    if (result == PAWL_OK) {
        result = pawl_journal_open(&play->journal, options, error);
    }
    if (result == PAWL_OK) {
        pawl_signals_hold();
        result = pawl_stage_open(&play->stage, options, error);
    }
    return result == PAWL_OK ? open_client(play, chosen[0], error) : result;
}

static void close_all(pawl_play *play) {
    pawl_client_destroy(play->client);
    pawl_stage_close(&play->stage);
    pawl_journal_close(&play->journal, NULL);
    pawl_pilot_close(&play->pilot);
    pawl_game_library_destroy(play->library);
}

/* `status` is the client's when the last frame was over. */
static int judge(const pawl_play *play, pawl_client_status status, const pawl_log *log) {
    if (status == PAWL_CLIENT_FAILED) {
        const pawl_error *error = pawl_client_error(play->client);
        pawl_log_error(log, "%s: %s", play->options->client.address, error->message);
        return error->result == PAWL_ERROR_MISMATCH ? PAWL_EXIT_CHECK_FAILED : PAWL_EXIT_CONNECTION;
    }
    if (status == PAWL_CLIENT_RECONNECTING) {
        pawl_log_error(log, "lost the server at %s", play->options->client.address);
        return PAWL_EXIT_CONNECTION;
    }
    if (play->end_reason == PAWL_END_FAILED) {
        pawl_log_error(log, "the match failed on the server, whose log has the cause");
        return PAWL_EXIT_CONNECTION;
    }
    const pawl_script *script = play->pilot.script;
    if (script != NULL && pawl_script_actions_left(script) > 0) {
        pawl_log_warning(log, "stopped with %u actions of %s left",
                         pawl_script_actions_left(script), play->options->script_path);
    }
    return PAWL_EXIT_OK;
}

static int run(pawl_play *play, const pawl_log *log) {
    pawl_error error;
    const pawl_result result = pawl_play_run(play, &error);
    const pawl_client_status status = pawl_client_get_status(play->client);
    const bool ended_by_itself = status == PAWL_CLIENT_ENDED || status == PAWL_CLIENT_FAILED;
    pawl_play_leave(play);
    int exit_status = result == PAWL_OK ? judge(play, status, log) : pawl_log_failure(log, &error);
    if (result == PAWL_OK && pawl_client_get_stats(play->client)->desyncs > 0) {
        exit_status = PAWL_EXIT_CHECK_FAILED;
    }
    if (pawl_stage_save_screenshot(&play->stage, &error) != PAWL_OK ||
        pawl_journal_close(&play->journal, &error) != PAWL_OK) {
        exit_status = pawl_log_failure(log, &error);
    }
    pawl_journal_summary(&play->journal, pawl_client_get_stats(play->client), play->slot,
                         play->frames);
    if (ended_by_itself) {
        pawl_play_linger(play);
    }
    return exit_status;
}

int main(int argc, char **argv) {
    pawl_play_options options;
    int exit_status = PAWL_EXIT_OK;
    if (!pawl_play_options_parse(&options, argc, argv, &exit_status)) {
        return exit_status;
    }
    const pawl_log log = pawl_shared_log(&options.shared);
    pawl_play play = {.options = &options, .slot = PAWL_NO_SLOT};
    pawl_error error;
    if (open_all(&play, &error) == PAWL_OK) {
        exit_status = run(&play, &log);
    } else {
        exit_status = pawl_log_failure(&log, &error);
    }
    close_all(&play);
    return exit_status;
}
