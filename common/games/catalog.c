/* Lists the built-in games. A released version stays, so that its replays still verify. */
#include "common/games/catalog.h"

const pawl_game *const pawl_built_in_games[] = {
    NULL,
};
