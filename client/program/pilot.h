/* Who plays: a person at the window, a script, or the game's bot. */
#ifndef PAWL_PROGRAM_PILOT_H
#define PAWL_PROGRAM_PILOT_H

#include "client/program/options.h"
#include "client/program/script.h"
#include "client/window/bindings.h"

#include <pawl/bot.h>

typedef struct pawl_pilot {
    const pawl_play_options *options;
    pawl_script *script;
    pawl_bot *bot;
    pawl_bindings bindings;
    pawl_client *client; /* NULL until it has control */
    int64_t start_ns;
} pawl_pilot;

/* Fails if it could play none of `games`, which end in NULL. Close it even then. */
pawl_result pawl_pilot_open(pawl_pilot *pilot, const pawl_play_options *options,
                            const pawl_game *const *games, pawl_error *error);
void pawl_pilot_close(pawl_pilot *pilot);

/* Once the client has joined, which it did at `start_ns`. */
pawl_result pawl_pilot_take_control(pawl_pilot *pilot, pawl_client *client, int64_t start_ns,
                                    pawl_error *error);

/* Plays what is due, and returns when the script is due next, or INT64_MAX. */
int64_t pawl_pilot_play(pawl_pilot *pilot, int64_t now_ns);

#endif
