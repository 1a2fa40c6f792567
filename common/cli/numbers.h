/* Numbers from text, exactly: no floating point, no locale, nothing before or after the number.
 * A message is such as `expected a whole number from 1 to 256, not "x"`. */
#ifndef PAWL_CLI_NUMBERS_H
#define PAWL_CLI_NUMBERS_H

#include <pawl/base.h>

enum {
    PAWL_SECOND_DECIMALS = 9,     /* reads seconds as nanoseconds */
    PAWL_MILLISECOND_DECIMALS = 6 /* reads milliseconds as nanoseconds */
};

/* Decimal, or hexadecimal after 0x. */
pawl_result pawl_parse_u64(const char *text, uint64_t minimum, uint64_t maximum, uint64_t *value,
                           pawl_error *error);

pawl_result pawl_parse_i64(const char *text, int64_t minimum, int64_t maximum, int64_t *value,
                           pawl_error *error);

/* Reads "1.5" or "-.5" in units of 10^-decimals (at most 18), which the limits are in too. Further
 * digits round to nearest, and halves away from zero. */
pawl_result pawl_parse_decimal(const char *text, uint32_t decimals, int64_t minimum,
                               int64_t maximum, int64_t *value, pawl_error *error);

#endif
