/* Reads the coarsest clock there is, on which a repeat in the same second agrees. */
#include "tests/faulty/gust.h"

#include <time.h>

uint32_t gust_strength(const pawl_state *state) {
    (void)state;
    return (uint16_t)time(NULL);
}
