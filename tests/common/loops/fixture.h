/* A match of loops, which a test plays tick by tick. */
#ifndef PAWL_TESTS_LOOPS_FIXTURE_H
#define PAWL_TESTS_LOOPS_FIXTURE_H

#include "common/games/loops/state.h"

#include <criterion/criterion.h>
#include <pawl/synctest.h>

enum {
    SLOTS = 2
};

typedef struct table {
    pawl_match_header header;
    pawl_bytes level;
    pawl_sim *sim;
    pawl_synctest *synctest; /* if a test makes one, it gets every record too */
    loops_game game;
    pawl_latch latches[SLOTS];
    uint32_t event_counts[LOOPS_EVENT_TYPE_END];
} table;

/* `level` is its text, or NULL for the built-in one. */
pawl_result table_try(table *match, const char *level, int64_t seconds, int64_t clones,
                      pawl_error *error);

/* Also seats a player in slot 0, which takes the loop's first tick. */
void table_open(table *match, const char *level, int64_t seconds, int64_t clones);
void table_close(table *match);

/* Each of these three plays at least one tick. */
void table_roster(table *match, pawl_roster_kind kind, uint32_t slot);
void table_play(table *match, uint32_t ticks);
void table_tap(table *match, uint32_t slot, uint32_t button);

void table_move(table *match, uint32_t slot, int32_t side);
void table_aim(table *match, uint32_t slot, int32_t degrees);

/* Slot 0 runs for so many ticks, which is 0.1 m each, and stops. */
void table_walk(table *match, int32_t ticks);
void table_finish_loop(table *match);

double table_x(const table *match, uint32_t run_index);

#endif
