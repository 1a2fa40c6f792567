/* Tick rates as ratios, and exact conversion between ticks and time in 64-bit integers. */
#include <pawl/time.h>

#include "common/base/text.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_DIGITS = 18 /* so that both terms fit in 64 bits before they are reduced */
};

/* Appends digits to `value`, and returns how many there were. */
static size_t read_digits(const char **cursor, uint64_t *value) {
    size_t count = 0;
    for (; **cursor >= '0' && **cursor <= '9'; (*cursor)++, count++) {
        *value = *value * 10 + (uint64_t)(**cursor - '0');
    }
    return count;
}

static bool read_ratio(const char *cursor, uint64_t *numerator, uint64_t *denominator) {
    const size_t whole_digits = read_digits(&cursor, numerator);
    const char separator = *cursor;
    size_t later_digits = 0;
    *denominator = separator == '/' ? 0 : 1;
    if (separator == '/' || separator == '.') {
        cursor++;
        later_digits = read_digits(&cursor, separator == '/' ? denominator : numerator);
    }
    for (size_t i = 0; separator == '.' && i < later_digits; i++) {
        *denominator *= 10;
    }
    return *cursor == '\0' && whole_digits > 0 && (separator == '\0' || later_digits > 0) &&
           whole_digits + later_digits <= MAX_DIGITS && *denominator != 0;
}

static uint64_t greatest_common_divisor(uint64_t first, uint64_t second) {
    while (second != 0) {
        const uint64_t rest = first % second;
        first = second;
        second = rest;
    }
    return first;
}

static pawl_result check_ratio(uint64_t numerator, uint64_t denominator, const char *text,
                               pawl_error *error) {
    if (denominator == 0 || numerator / PAWL_MIN_TICK_RATE < denominator ||
        (numerator - 1) / PAWL_MAX_TICK_RATE >= denominator) {
        return pawl_fail(error, PAWL_ERROR_RANGE, "the tick rate %s is not from %d to %d a second",
                         text, PAWL_MIN_TICK_RATE, PAWL_MAX_TICK_RATE);
    }
    if (numerator > PAWL_MAX_TICK_RATE_TERM) {
        return pawl_fail(error, PAWL_ERROR_RANGE,
                         "the tick rate %s is too fine: the terms of its ratio may be at most %d",
                         text, PAWL_MAX_TICK_RATE_TERM);
    }
    return PAWL_OK;
}

pawl_result pawl_tick_rate_parse(const char *text, pawl_tick_rate *rate, pawl_error *error) {
    uint64_t numerator = 0;
    uint64_t denominator = 0;
    if (text == NULL || !read_ratio(text, &numerator, &denominator)) {
        const bool can_quote = text != NULL && pawl_text_is_plain(text, strlen(text));
        return pawl_fail(error, PAWL_ERROR_MALFORMED,
                         "'%.40s' is not a tick rate such as 60, 59.94 or 60000/1001",
                         can_quote ? text : "?");
    }
    const uint64_t divisor = greatest_common_divisor(numerator, denominator);
    const pawl_result result = check_ratio(numerator / divisor, denominator / divisor, text, error);
    if (result == PAWL_OK) {
        *rate =
            (pawl_tick_rate){(uint32_t)(numerator / divisor), (uint32_t)(denominator / divisor)};
    }
    return result;
}

pawl_result pawl_tick_rate_check(pawl_tick_rate rate, pawl_error *error) {
    char text[PAWL_TICK_RATE_TEXT_BYTES];
    pawl_tick_rate_format(rate, text);
    return check_ratio(rate.numerator, rate.denominator, text, error);
}

void pawl_tick_rate_format(pawl_tick_rate rate, char text[PAWL_TICK_RATE_TEXT_BYTES]) {
    if (rate.denominator == 1) {
        (void)snprintf(text, PAWL_TICK_RATE_TEXT_BYTES, "%u", rate.numerator);
    } else {
        (void)snprintf(text, PAWL_TICK_RATE_TEXT_BYTES, "%u/%u", rate.numerator, rate.denominator);
    }
}

/* The time of `numerator` ticks, which is a whole number of seconds. */
static uint64_t cycle_ns(pawl_tick_rate rate) {
    return rate.denominator * (uint64_t)PAWL_SECOND_NS;
}

int64_t pawl_tick_time_ns(pawl_tick_rate rate, uint64_t tick) {
    const uint64_t cycle = cycle_ns(rate);
    const uint64_t cycles = tick / rate.numerator;
    const uint64_t rest = tick % rate.numerator;
    /* rest * cycle could pass 64 bits, so the cycle is divided first. */
    const uint64_t rest_ns =
        rest * (cycle / rate.numerator) +
        (rest * (cycle % rate.numerator) + rate.numerator - 1) / rate.numerator;
    if (cycles > ((uint64_t)INT64_MAX - rest_ns) / cycle) {
        return INT64_MAX;
    }
    return (int64_t)(cycles * cycle + rest_ns);
}

/* Returns the tick at `time_ns`, and how far past it that is, in parts of cycle_ns. */
static uint64_t split_time(pawl_tick_rate rate, int64_t time_ns, uint64_t *parts) {
    const uint64_t second = (uint64_t)PAWL_SECOND_NS;
    const uint64_t time = time_ns > 0 ? (uint64_t)time_ns : 0;
    const uint64_t scaled_ns = time % second * rate.numerator;
    const uint64_t scaled_seconds = time / second * rate.numerator + scaled_ns / second;
    *parts = scaled_seconds % rate.denominator * second + scaled_ns % second;
    return scaled_seconds / rate.denominator;
}

uint64_t pawl_tick_at(pawl_tick_rate rate, int64_t time_ns) {
    uint64_t parts = 0;
    return split_time(rate, time_ns, &parts);
}

int64_t pawl_tick_step_ns(pawl_tick_rate rate) {
    return (int64_t)((cycle_ns(rate) + rate.numerator / 2) / rate.numerator);
}

float pawl_tick_overstep(pawl_tick_rate rate, int64_t time_ns) {
    uint64_t parts = 0;
    split_time(rate, time_ns, &parts);
    const float fraction = (float)((double)parts / (double)cycle_ns(rate));
    /* The last nanoseconds of a long tick would round up to 1. */
    return fraction < 1.0F ? fraction : 1.0F - FLT_EPSILON / 2;
}
