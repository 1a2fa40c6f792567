/* Sims, records and snapshots for the tests in this folder. */
#ifndef PAWL_TESTS_SIM_FIXTURE_H
#define PAWL_TESTS_SIM_FIXTURE_H

#include <pawl/sim.h>

#include "tests/support/tally_game.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    SLOT_COUNT = 16,
    STEP_NS = 16666667,
    FIRE = 1 << TALLY_FIRE,
    DASH = 1 << TALLY_DASH,
    SNAPSHOT_BYTES = 8192
};

/* A record, with room to go one over each limit. */
typedef struct draft {
    pawl_record record;
    pawl_input inputs[PAWL_MAX_SLOTS];
    pawl_roster_change roster[PAWL_MAX_ROSTER_CHANGES + 1];
    pawl_command commands[PAWL_MAX_COMMANDS + 1];
} draft;

typedef struct snapshot {
    uint8_t data[SNAPSHOT_BYTES];
    size_t size;
} snapshot;

/* With the default header. */
pawl_sim *make_sim(const pawl_game *game);

/* Starts the sim's next record, in which everybody goes on as before. */
void draft_next(draft *next, const pawl_sim *sim);

/* A join is by "Ada", whose id is 100 more than the slot. */
pawl_roster_change *draft_change(draft *next, pawl_roster_kind kind, uint32_t slot);

/* The command is `size_bytes` zeros. */
pawl_command *draft_command(draft *next, uint32_t slot, uint32_t id, size_t size_bytes);

/* Steps, which must succeed, and starts the record after. */
void run(pawl_sim *sim, draft *next);

snapshot take_snapshot(const pawl_state *state);
pawl_bytes bytes_of(const snapshot *saved);

#define ASSERT_SAYS(error, words)                                                                  \
    cr_assert_not_null(strstr((error).message, words), "'%s' lacks '%s'", (error).message, words)

#endif
