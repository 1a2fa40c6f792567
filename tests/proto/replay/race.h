/* The tally game, extended by content, rejected commands and results.
 *
 * The first byte of the content "goal.txt" is the goal. A command of "go" counts as a stride, and
 * any other is rejected. Who first makes that many strides wins, and all score minus what is left.
 */
#ifndef PAWL_TESTS_RACE_H
#define PAWL_TESTS_RACE_H

#include <pawl/game.h>

/* Named "race", of the build "first". */
const pawl_game *race_game(void);

#endif
