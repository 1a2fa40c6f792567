/* Lets the address of an item into the state. */
#include "tests/faulty/gust.h"
#include "tests/support/tally_game.h"

uint32_t gust_strength(const pawl_state *state) {
    return (uint32_t)(uintptr_t)state->arrays[TALLY_SLOT_ARRAY].items;
}
