/* A shared object whose author forgot PAWL_EXPORT_GAME. */
#include <pawl/game.h>

const pawl_game unexported_game = {PAWL_GAME_HEADER, .name = "unexported"};
