/* A game that was built for a later interface. */
#include <pawl/game.h>

static const pawl_game future_game = {.interface_version = PAWL_GAME_INTERFACE + 1};

PAWL_EXPORT_GAME(future_game)
