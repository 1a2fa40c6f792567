/* Counts in a static variable, which no snapshot holds and no rollback restores. */
#include "tests/faulty/gust.h"

uint32_t gust_strength(const pawl_state *state) {
    static uint16_t gust_count;
    (void)state;
    return ++gust_count;
}
