/* Percentiles of any number of values, in constant memory. */
#ifndef PAWL_SERVER_HISTOGRAM_H
#define PAWL_SERVER_HISTOGRAM_H

#include <pawl/base.h>

enum {
    PAWL_HISTOGRAM_STEPS = 64, /* buckets for each doubling, so that they are under 1.6% wide */
    PAWL_HISTOGRAM_BUCKETS = 58 * PAWL_HISTOGRAM_STEPS /* up to INT64_MAX */
};

/* Starts as zeros. */
typedef struct pawl_histogram {
    uint64_t count;
    int64_t maximum;
    uint64_t buckets[PAWL_HISTOGRAM_BUCKETS];
} pawl_histogram;

/* A negative value counts as 0. */
void pawl_histogram_add(pawl_histogram *histogram, int64_t value);

/* A value that at least `percent` of all do not exceed: never below the exact one, and less than
 * 1.6% above it. 0 if there are none. */
int64_t pawl_histogram_percentile(const pawl_histogram *histogram, uint32_t percent);

#endif
