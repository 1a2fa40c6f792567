/* Sets of buttons, as bits. */
#ifndef PAWL_BASE_BITS_H
#define PAWL_BASE_BITS_H

#include <stdint.h>

static inline uint32_t pawl_count_bits(uint32_t bits) {
    uint32_t count = 0;
    for (; bits != 0; bits &= bits - 1) {
        count++;
    }
    return count;
}

#endif
