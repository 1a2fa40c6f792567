/* Buckets that widen as floating-point numbers do: a shift, and the seven highest bits. */
#include "server/host/histogram.h"

static uint32_t bucket_of(uint64_t value) {
    uint32_t shift = 0;
    while (value >> shift >= 2 * PAWL_HISTOGRAM_STEPS) {
        shift++;
    }
    return shift * PAWL_HISTOGRAM_STEPS + (uint32_t)(value >> shift);
}

static int64_t highest_in(uint32_t bucket) {
    uint32_t shift = bucket < PAWL_HISTOGRAM_STEPS ? 0 : bucket / PAWL_HISTOGRAM_STEPS - 1;
    uint64_t high_bits = bucket - shift * PAWL_HISTOGRAM_STEPS;
    return (int64_t)(((high_bits + 1) << shift) - 1);
}

void pawl_histogram_add(pawl_histogram *histogram, int64_t value) {
    histogram->buckets[bucket_of(value > 0 ? (uint64_t)value : 0)]++;
    histogram->count++;
    if (value > histogram->maximum) {
        histogram->maximum = value;
    }
}

int64_t pawl_histogram_percentile(const pawl_histogram *histogram, uint32_t percent) {
    uint64_t rank = (histogram->count * percent + 99) / 100;
    uint64_t seen = 0;
    for (uint32_t bucket = 0; bucket < PAWL_HISTOGRAM_BUCKETS; bucket++) {
        seen += histogram->buckets[bucket];
        if (seen >= rank) {
            int64_t value = highest_in(bucket);
            return value < histogram->maximum ? value : histogram->maximum;
        }
    }
    return histogram->maximum;
}
