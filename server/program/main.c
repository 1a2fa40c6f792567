/* pawl-server: the dedicated server. */
#include "server/program/report.h"
#include "server/program/settings.h"
#include "server/program/signals.h"

static pawl_result host_matches(const pawl_server_settings *settings, const pawl_game *game,
                                const pawl_match_header *header, pawl_error *error) {
    pawl_server_report report = {.log = pawl_shared_log(&settings->shared),
                                 .writes_json = settings->shared.json};
    pawl_server_def server = settings->server;
    server.game = game;
    server.match = header;
    server.is_seed_fixed = settings->match.has_seed;
    server.user = &report;
    server.on_event = pawl_server_report_event;
    pawl_host_def host = settings->host;
    host.server = &server;
    host.on_error = pawl_server_report_error;

    pthread_t watcher;
    pawl_result result = pawl_host_create(&host, &report.host, error);
    if (result == PAWL_OK) {
        result = pawl_signals_watch(report.host, &watcher, error);
    }
    if (result == PAWL_OK) {
        pawl_server_report_listening(&report, header);
        pawl_host_run(report.host);
        pawl_signals_unwatch(watcher);
        pawl_server_report_summary(&report);
    }
    pawl_host_destroy(report.host);
    return result;
}

static pawl_result run(const pawl_server_settings *settings, pawl_error *error) {
    pawl_game_library *library;
    const pawl_game *game;
    pawl_match_header header;
    pawl_result result = pawl_shared_open_games(&settings->shared, &library, &game, error);
    if (result == PAWL_OK && game == NULL) {
        result = pawl_game_library_default(library, &game, error);
    }
    if (result == PAWL_OK) {
        result = pawl_match_options_header(&settings->match, game, &header, error);
    }
    if (result == PAWL_OK) {
        result = host_matches(settings, game, &header, error);
    }
    pawl_game_library_destroy(library);
    return result;
}

int main(int argc, char **argv) {
    pawl_server_settings settings;
    int status;
    if (!pawl_server_settings_parse(&settings, argc, argv, &status)) {
        return status;
    }
    pawl_signals_hold();
    pawl_error error;
    if (run(&settings, &error) != PAWL_OK) {
        /* Whatever keeps a server from starting is its configuration, be it an unknown host. */
        pawl_log log = pawl_shared_log(&settings.shared);
        pawl_log_error(&log, "%s", error.message);
        return PAWL_EXIT_USAGE;
    }
    return PAWL_EXIT_OK;
}
