/* Input from a text file: see docs/client.md. Times count from when the player gets control. */
#ifndef PAWL_PROGRAM_SCRIPT_H
#define PAWL_PROGRAM_SCRIPT_H

#include <pawl/game.h>

typedef struct pawl_script pawl_script;

/* Checks all that does not depend on the game. `path` must outlive the script. */
pawl_result pawl_script_load(const char *path, pawl_script **script, pawl_error *error);
void pawl_script_destroy(pawl_script *script);

/* Looks up the buttons and axes. It must succeed before the script is played. */
pawl_result pawl_script_bind(pawl_script *script, const pawl_game *game, pawl_error *error);

/* When the next action is due; INT64_MAX if none is left. */
int64_t pawl_script_next_ns(const pawl_script *script);

/* Does all that is due by `time_ns`, in order. */
void pawl_script_play(pawl_script *script, int64_t time_ns, pawl_controls controls);

uint32_t pawl_script_actions_left(const pawl_script *script);

#endif
