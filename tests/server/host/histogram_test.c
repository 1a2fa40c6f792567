/* Percentiles, against those of lists whose order is known. */
#include "server/host/histogram.h"

#include <criterion/criterion.h>

Test(histogram, an_empty_one_gives_zero) {
    pawl_histogram histogram = {0};
    cr_assert_eq(pawl_histogram_percentile(&histogram, 99), 0);
}

Test(histogram, small_values_are_exact) {
    pawl_histogram histogram = {0};
    for (int64_t value = 100; value >= 1; value--) {
        pawl_histogram_add(&histogram, value);
    }
    for (uint32_t percent = 1; percent <= 100; percent++) {
        cr_assert_eq(pawl_histogram_percentile(&histogram, percent), percent);
    }
}

Test(histogram, any_value_is_found_to_a_sixty_fourth) {
    for (int64_t value = 1; value < INT64_MAX / 2; value += value / 7 + 1) {
        pawl_histogram histogram = {0};
        pawl_histogram_add(&histogram, -5);
        pawl_histogram_add(&histogram, value);
        pawl_histogram_add(&histogram, INT64_MAX);
        int64_t median = pawl_histogram_percentile(&histogram, 50);
        cr_assert(median >= value && median <= value + value / 64);
        cr_assert_eq(pawl_histogram_percentile(&histogram, 33), 0);
        cr_assert_eq(pawl_histogram_percentile(&histogram, 99), INT64_MAX);
    }
}

Test(histogram, no_percentile_exceeds_the_maximum) {
    pawl_histogram histogram = {0};
    pawl_histogram_add(&histogram, 1000001);
    cr_assert_eq(pawl_histogram_percentile(&histogram, 50), 1000001);
}
