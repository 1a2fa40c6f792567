/* Inputs for the maths tests, and the comparison of a result with a real number. */
#ifndef PAWL_TESTS_SAMPLES_H
#define PAWL_TESTS_SAMPLES_H

#include <pawl/math.h>

#include <math.h>

#define ONE ((double)PAWL_FIX_ONE)

/* An extreme one time in eight; otherwise as likely of any number of bits. */
static inline fix16_t any_number(pawl_random *random) {
    static const fix16_t extremes[] = {
        0, 1, -1, PAWL_FIX_HALF, -PAWL_FIX_HALF, PAWL_FIX_ONE, INT32_MAX, -INT32_MAX, INT32_MIN};
    if (pawl_random_below(random, 8) == 0) {
        return extremes[pawl_random_below(random, PAWL_COUNT(extremes))];
    }
    const int32_t limit = INT32_MAX >> pawl_random_below(random, 31);
    return pawl_random_between(random, -limit, limit);
}

static inline pawl_vec2 any_vector(pawl_random *random) {
    const fix16_t x = any_number(random);
    return pawl_vec2_make(x, any_number(random));
}

/* In units of the last place, from the expected value after saturation. */
static inline double error_of(int32_t result, double expected_units) {
    return fabs(result - fmax(fmin(expected_units, PAWL_FIX_MAX), -PAWL_FIX_MAX));
}

#endif
