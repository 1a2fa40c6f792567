/* Small matches of every game, played by bots. */
#ifndef PAWL_TESTS_FUZZ_MATCH_H
#define PAWL_TESTS_FUZZ_MATCH_H

#include "tests/fuzz/harness/fuzz.h"

#include <pawl/sim.h>

enum {
    FUZZ_SLOTS = 4
};

/* The tally game, and then the catalog. Any number names one of them. */
uint32_t fuzz_game_count(void);
const pawl_game *fuzz_game(uint32_t number);

/* With few slots and bodies, so that inputs are short and runs are quick. */
pawl_match_header fuzz_header(const pawl_game *game);
pawl_sim *fuzz_create_sim(const pawl_game *game);

/* Runs a tick on which players join empty slots, and bots play. Appends its record to `encoded`.
 * It fails only at the limits of a loaded state, such as on the last possible tick. */
bool fuzz_play_tick(pawl_sim *sim, pawl_buffer *encoded);

void fuzz_append_snapshot(pawl_buffer *buffer, const pawl_sim *sim);

#endif
