/* Declares and applies the options that every program takes. */
#include "common/cli/shared_options.h"

#include "common/games/catalog.h"

void pawl_shared_options_add(pawl_options *options, pawl_shared_options *shared) {
    *shared = (pawl_shared_options){.program = options->program, .log_level = PAWL_LOG_INFO};
    const pawl_option rows[] = {
        pawl_option_string("game", "NAME|PATH", &shared->game,
                           "A game by its name, by NAME@VERSION, or as a shared object"),
        pawl_option_list("game-dir", "DIR", &shared->game_directories,
                         "Also know every game in this folder; may be repeated"),
        pawl_option_flag("json", &shared->json, "Write JSON Lines to standard output"),
        pawl_option_choice("log-level", "LEVEL", &shared->log_level, pawl_log_level_names,
                           "error, warning, info (default) or debug"),
    };
    pawl_options_add(options, "General", rows, PAWL_COUNT(rows));
}

pawl_log pawl_shared_log(const pawl_shared_options *shared) {
    return (pawl_log){.program = shared->program, .level = shared->log_level};
}

pawl_result pawl_shared_open_games(const pawl_shared_options *shared, pawl_game_library **library,
                                   const pawl_game **game, pawl_error *error) {
    *game = NULL;
    pawl_result result = pawl_game_library_create(pawl_built_in_games, library, error);
    for (uint32_t i = 0; i < shared->game_directories.count && result == PAWL_OK; i++) {
        result =
            pawl_game_library_load_directory(*library, shared->game_directories.items[i], error);
    }
    if (result == PAWL_OK && shared->game != NULL) {
        result = pawl_game_library_select(*library, shared->game, game, error);
    }
    if (result != PAWL_OK) {
        pawl_game_library_destroy(*library);
        *library = NULL;
    }
    return result;
}
