/* pawl-bot: many headless players in one process. */
#include "client/bot/crowd.h"

#include <signal.h>

int main(int argc, char **argv) {
    pawl_bot_settings settings;
    int status;
    if (!pawl_bot_settings_parse(&settings, argc, argv, &status)) {
        return status;
    }
    signal(SIGPIPE, SIG_IGN); /* the bots should leave properly even if nobody reads the events */
    pawl_log log = pawl_shared_log(&settings.shared);
    pawl_game_library *library;
    pawl_error error;
    if (pawl_shared_open_games(&settings.shared, &library, &settings.client.game, &error) !=
        PAWL_OK) {
        return pawl_log_failure(&log, &error);
    }
    if (settings.client.game == NULL) {
        settings.client.games = pawl_game_library_all(library);
    }
    pawl_bot_report report = {.settings = &settings};
    status = pawl_crowd_run(&settings, &report, &error) == PAWL_OK
                 ? pawl_bot_report_summary(&report)
                 : pawl_log_failure(&log, &error);
    pawl_game_library_destroy(library);
    return status;
}
