/* The options that every program takes: --game, --game-dir, --json and --log-level. */
#ifndef PAWL_CLI_SHARED_OPTIONS_H
#define PAWL_CLI_SHARED_OPTIONS_H

#include "common/cli/game_library.h"
#include "common/cli/log.h"
#include "common/cli/options.h"

typedef struct pawl_shared_options {
    const char *program;
    const char *game; /* NULL if none was named */
    pawl_string_list game_directories;
    uint32_t log_level;
    bool json;
} pawl_shared_options;

/* Sets `shared` to the defaults, and adds its rows. Add these last. */
void pawl_shared_options_add(pawl_options *options, pawl_shared_options *shared);

pawl_log pawl_shared_log(const pawl_shared_options *shared);

/* Makes a library of the built-in games and those that the options name. `*game` is that of
 * --game, or NULL without one: a host then takes pawl_game_library_default, and others look up the
 * game of their server or file. On failure `*library` is NULL. */
pawl_result pawl_shared_open_games(const pawl_shared_options *shared, pawl_game_library **library,
                                   const pawl_game **game, pawl_error *error);

#endif
