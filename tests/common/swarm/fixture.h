/* A match of swarm that a test drives by hand. */
#ifndef PAWL_TESTS_SWARM_FIXTURE_H
#define PAWL_TESTS_SWARM_FIXTURE_H

#include "common/games/swarm/command.h"

#include <criterion/criterion.h>
#include <pawl/synctest.h>

typedef struct swarm_fixture {
    pawl_sim *sim;
    pawl_synctest *synctest; /* follows every step */
    swarm_world world;
    pawl_error error;
    uint32_t pausing_slots; /* a bit for each that taps the button on the next tick */
} swarm_fixture;

extern swarm_fixture fixture;

/* 24 by 12. A wall parts starts 0 and 1 but for a gap at the top, and start 2 is walled in. */
extern const char fixture_map[];

/* With three slots. `map` is named "test.map", and must outlive the match. */
pawl_result fixture_start(const char *map, int64_t units, int64_t join_seconds);
void fixture_stop(void);

/* Fills in the tick, the step and the inputs. */
void fixture_step(pawl_record record);
void fixture_run(uint32_t ticks);
void fixture_roster(pawl_roster_kind kind, uint32_t slot);

/* Each runs one tick, and returns whether the game accepted the command. */
bool fixture_send(uint32_t slot, pawl_bytes bytes);
bool fixture_order(uint32_t slot, const char *text);

#endif
