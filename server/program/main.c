/* pawl-server: the dedicated server. */
#include "proto/cli/resume.h"
#include "server/program/crash.h"
#include "server/program/report.h"
#include "server/program/settings.h"
#include "server/program/signals.h"

/* What the options name, loaded. */
typedef struct assets {
    pawl_game_library *library;
    const pawl_game *game;
    pawl_match_header header;
    pawl_content *content;
    pawl_save *save;
} assets;

static pawl_result host_matches(const pawl_server_settings *settings, const assets *loaded,
                                pawl_error *error) {
    pawl_server_report report = {.log = pawl_shared_log(&settings->shared),
                                 .writes_json = settings->shared.json};
    pawl_server_def server = settings->server;
    server.game = loaded->game;
    server.match = &loaded->header;
    server.content = loaded->content;
    server.save = loaded->save;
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
        pawl_server_report_listening(&report, &loaded->header);
        if (loaded->save != NULL) {
            pawl_server_report_resumed(&report, loaded->save, settings->content.resume_path);
        }
        pawl_crash_watch(report.host);
        pawl_host_run(report.host);
        pawl_crash_unwatch();
        pawl_signals_unwatch(watcher);
        pawl_server_report_summary(&report);
    }
    pawl_host_destroy(report.host);
    return result;
}

static pawl_result load(const pawl_server_settings *settings, assets *loaded, pawl_error *error) {
    pawl_result result =
        pawl_shared_open_games(&settings->shared, &loaded->library, &loaded->game, error);
    if (result == PAWL_OK) {
        result = pawl_resume_load(&settings->content, &settings->match, loaded->library,
                                  &loaded->game, &loaded->save, error);
    }
    if (result == PAWL_OK && loaded->game == NULL) {
        result = pawl_game_library_default(loaded->library, &loaded->game, error);
    }
    if (result == PAWL_OK) {
        result = pawl_match_options_header(&settings->match, loaded->game, &loaded->header, error);
    }
    return result != PAWL_OK ? result
                             : pawl_content_load(&settings->content.paths, &loaded->content, error);
}

static pawl_result run(const pawl_server_settings *settings, pawl_error *error) {
    assets loaded = {0};
    pawl_result result = load(settings, &loaded, error);
    if (result == PAWL_OK) {
        result = host_matches(settings, &loaded, error);
    }
    pawl_save_destroy(loaded.save);
    pawl_content_destroy(loaded.content);
    pawl_game_library_destroy(loaded.library);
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
