/* The sync test finds, on one machine, what would be a desync between two.
 *
 * It runs a match straight through, and beside it repeats every tick from the state before: once
 * with the scratch wiped, and then as part of a longer rollback with whatever the scratch holds.
 * A game that keeps anything outside its state gets other results, and the test names them. */
#ifndef PAWL_SYNCTEST_H
#define PAWL_SYNCTEST_H

#include <pawl/diff.h>
#include <pawl/sim.h>

PAWL_BEGIN_DECLARATIONS

enum {
    PAWL_SYNCTEST_DEFAULT_ROLLBACK_TICKS = 8,
    PAWL_SYNCTEST_MAX_ROLLBACK_TICKS =
        64,                            /* each costs a state's memory, and a step in every tick */
    PAWL_SYNCTEST_MAX_DIFFERENCES = 16 /* that a report lists; it counts the rest */
};

typedef struct pawl_synctest pawl_synctest;

typedef struct pawl_synctest_report {
    uint64_t tick;             /* whose results differ; 0 if `init` made two different states */
    uint64_t restored_tick;    /* the state that the repeat started from */
    uint64_t difference_count; /* in the state or, if that is equal, in the tick's "events" */
    /* `first` is from the straight run, and `second` from the repeat. */
    pawl_difference differences[PAWL_SYNCTEST_MAX_DIFFERENCES];
} pawl_synctest_report;

/* Starts at state 0. Each tick runs `rollback_ticks` + 2 times. `content` is as for
 * pawl_sim_create_with_content, or NULL. It and the game must outlive the test. */
pawl_result pawl_synctest_create(const pawl_game *game, const pawl_match_header *header,
                                 const pawl_bytes *content, uint32_t rollback_ticks,
                                 pawl_synctest **test, pawl_error *error);
void pawl_synctest_destroy(pawl_synctest *test);

/* Starts afresh from a snapshot, as pawl_sim_load does. */
pawl_result pawl_synctest_load(pawl_synctest *test, pawl_bytes snapshot, pawl_error *error);

/* Runs and repeats the next tick, and keeps a copy of the record. It fails with:
 * - PAWL_ERROR_MISMATCH, naming the tick and field, if a repeat differs, and on all later calls;
 * - PAWL_ERROR_GAME if the game's `check` refuses the new state, as it would for a late joiner;
 * - PAWL_ERROR_MALFORMED, changing nothing, if the record does not fit. */
pawl_result pawl_synctest_step(pawl_synctest *test, const pawl_record *record, pawl_error *error);

/* The first mismatch, or NULL if there has been none. */
const pawl_synctest_report *pawl_synctest_mismatch(const pawl_synctest *test);

/* The straight run, for bots to read and for its hash. */
const pawl_sim *pawl_synctest_sim(const pawl_synctest *test);

PAWL_END_DECLARATIONS

#endif
