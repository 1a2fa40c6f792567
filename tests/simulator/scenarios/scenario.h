/* What the scenarios share. */
#ifndef PAWL_TESTS_SCENARIO_H
#define PAWL_TESTS_SCENARIO_H

#include "tests/simulator/harness/world.h"

#include <criterion/criterion.h>
#include <inttypes.h>

/* A world of `tally_game` at this rate, with this many slots and items of ballast. */
sim_world *scenario_world(uint64_t seed, uint32_t tick_rate, uint32_t slot_count, int64_t ballast);

sim_peer *scenario_peer(sim_world *world, network_path path);

/* Each runs the world until the condition of world.h holds, and asserts that it does. The second
 * also checks the accounts. */
void scenario_join(sim_world *world);
void scenario_settle(sim_world *world);

/* Asserts that no promise was broken, and destroys the world. */
void scenario_finish(sim_world *world);

/* What the game on the server has counted for the peer's first player. */
const tally_slot *scenario_tally(const sim_peer *peer);

/* Runs until the client has failed, and asserts the result and a part of the message. */
void scenario_expect_refusal(sim_peer *peer, pawl_result result, const char *text);

#endif
