/* The random generator: its published sequence, and its fairness. */
#include <criterion/criterion.h>

#include "tests/common/math/samples.h"

enum {
    BINS = 12,
    DRAWS = 60000
};

/* A fair generator passes this chi-squared limit for all but one seed in a thousand. */
static void expect_even(const uint32_t counts[BINS]) {
    const double expected = (double)DRAWS / BINS;
    double sum = 0;
    for (int i = 0; i < BINS; i++) {
        sum += pow(counts[i] - expected, 2) / expected;
    }
    cr_assert_lt(sum, 31.3);
}

Test(random, gives_the_sequence_of_the_pcg32_demonstration) {
    const uint32_t published[] = {0xa15c02b7, 0x7b47f409, 0xba1d3330,
                                  0x83d2f293, 0xbfa4784b, 0xcbed606e};
    pawl_random random = pawl_random_seed(42, 54);
    for (uint32_t i = 0; i < PAWL_COUNT(published); i++) {
        cr_assert_eq(pawl_random_next(&random), published[i]);
    }
}

Test(random, has_no_bias_where_a_remainder_would_have_the_most) {
    const uint32_t bin_size = UINT32_C(1) << 28;
    pawl_random random = pawl_random_seed(1, 0);
    uint32_t counts[BINS] = {0};
    for (int i = 0; i < DRAWS; i++) {
        counts[pawl_random_below(&random, BINS * bin_size) / bin_size]++;
    }
    expect_even(counts);
}

Test(random, between_includes_both_ends_even_from_zeroed_bytes) {
    pawl_random random = {0};
    uint32_t counts[BINS] = {0};
    for (int i = 0; i < DRAWS; i++) {
        counts[pawl_random_between(&random, -5, 6) + 5]++;
    }
    expect_even(counts);
}

Test(random, takes_empty_and_full_ranges) {
    pawl_random random = pawl_random_seed(2, 0);
    cr_assert_eq(pawl_random_below(&random, 0), 0);
    cr_assert_eq(pawl_random_between(&random, 3, -3), 3);
    uint32_t counts[BINS] = {0};
    for (int i = 0; i < DRAWS; i++) {
        counts[((int64_t)pawl_random_between(&random, INT32_MIN, INT32_MAX) - INT32_MIN) * BINS >>
               32]++;
    }
    expect_even(counts);
}

Test(random, directions_are_unit_vectors_spread_evenly) {
    pawl_random random = pawl_random_seed(3, 0);
    uint32_t counts[BINS] = {0};
    for (int i = 0; i < DRAWS; i++) {
        const pawl_vec2 direction = pawl_random_direction(&random);
        cr_assert_leq(fabs(hypot(direction.x, direction.y) - ONE), 1);
        counts[(int)((atan2(direction.y, direction.x) / acos(-1) + 1) / 2 * BINS) % BINS]++;
    }
    expect_even(counts);
}

Test(random, neighbouring_streams_are_unrelated) {
    pawl_random first = pawl_random_seed(4, 0);
    pawl_random second = pawl_random_seed(4, 1);
    uint32_t counts[BINS] = {0};
    for (int i = 0; i < DRAWS; i++) {
        const uint32_t row = pawl_random_below(&first, 3);
        counts[row * 4 + pawl_random_below(&second, 4)]++;
    }
    expect_even(counts);
}
