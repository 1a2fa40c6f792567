/* The games that are built into the programs. */
#ifndef PAWL_GAMES_CATALOG_H
#define PAWL_GAMES_CATALOG_H

#include <pawl/game.h>

/* Ends in NULL. The first is the default. */
extern const pawl_game *const pawl_built_in_games[];

#endif
