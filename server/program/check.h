/* --check-config, and the checks of options that need the game. */
#ifndef PAWL_SERVER_CHECK_H
#define PAWL_SERVER_CHECK_H

#include "server/program/settings.h"

/* Checks each `set` and `allow-set` against the game, so that a fault can name its place. */
pawl_result pawl_check_game_settings(const pawl_options *options, pawl_server_settings *settings,
                                     const pawl_game *game, pawl_error *error);

/* Finds what would fail pawl_host_create, short of a port in use. Binds and creates nothing. */
pawl_result pawl_check_host(const pawl_host_def *host, pawl_error *error);

/* Prints each option's value and source. Secrets are in files, of which it shows the names. */
void pawl_check_print(const pawl_options *options, const pawl_server_settings *settings);

#endif
