/* From a match's header to what its game is given. */
#ifndef PAWL_SIM_HEADER_H
#define PAWL_SIM_HEADER_H

#include <pawl/game.h>

/* Checks the header against a game that has passed pawl_game_check. */
pawl_result pawl_setup_from_header(const pawl_game *game, const pawl_match_header *header,
                                   pawl_setup *setup, pawl_error *error);

#endif
