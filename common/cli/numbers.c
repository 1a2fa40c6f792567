/* Reads integers and decimals. */
#include "common/cli/numbers.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    DECIMAL_TEXT_BYTES = 48 /* a sign, two runs of up to 20 digits and a point */
};

/* A magnitude that remembers whether it ever overflowed. */
typedef struct digits {
    uint64_t value;
    bool is_too_large;
} digits;

static void append_digit(digits *number, uint32_t base, uint32_t digit) {
    number->is_too_large |= number->value > (UINT64_MAX - digit) / base;
    number->value = number->value * base + digit;
}

static bool read_unsigned(const char *text, digits *number) {
    static const char alphabet[] = "0123456789abcdef";
    bool is_hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    uint32_t base = is_hexadecimal ? 16 : 10;
    const char *first = is_hexadecimal ? text + 2 : text;
    for (const char *at = first; *at != '\0'; at++) {
        const char *digit = memchr(alphabet, tolower((unsigned char)*at), base);
        if (digit == NULL) {
            return false;
        }
        append_digit(number, base, (uint32_t)(digit - alphabet));
    }
    return *first != '\0';
}

static bool read_decimal(const char *text, uint32_t decimals, digits *number) {
    size_t whole_size = strspn(text, "0123456789");
    const char *fraction = text + whole_size + (text[whole_size] == '.' && decimals > 0);
    size_t fraction_size = strspn(fraction, "0123456789");
    if (fraction[fraction_size] != '\0' || whole_size + fraction_size == 0) {
        return false;
    }
    for (size_t i = 0; i < whole_size; i++) {
        append_digit(number, 10, (uint32_t)(text[i] - '0'));
    }
    for (size_t i = 0; i < decimals; i++) {
        append_digit(number, 10, i < fraction_size ? (uint32_t)(fraction[i] - '0') : 0);
    }
    if (fraction_size > decimals && fraction[decimals] >= '5') {
        number->is_too_large |= ++number->value == 0;
    }
    return true;
}

static bool to_signed(digits number, bool is_negative, int64_t *value) {
    if (number.is_too_large || number.value > (uint64_t)INT64_MAX + is_negative) {
        return false;
    }
    *value =
        is_negative && number.value > 0 ? -(int64_t)(number.value - 1) - 1 : (int64_t)number.value;
    return true;
}

static void format_decimal(int64_t value, uint32_t decimals, char text[DECIMAL_TEXT_BYTES]) {
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    uint64_t unit = 1;
    for (uint32_t i = 0; i < decimals; i++) {
        unit *= 10;
    }
    int size = snprintf(text, DECIMAL_TEXT_BYTES, "%s%" PRIu64 "%s", value < 0 ? "-" : "",
                        magnitude / unit, magnitude % unit != 0 ? "." : "");
    for (uint64_t rest = magnitude % unit; rest != 0; rest = rest * 10 % unit) {
        text[size++] = (char)('0' + rest * 10 / unit);
    }
    text[size] = '\0';
}

pawl_result pawl_parse_u64(const char *text, uint64_t minimum, uint64_t maximum, uint64_t *value,
                           pawl_error *error) {
    digits number = {0};
    bool is_number = read_unsigned(text + (text[0] == '+'), &number);
    if (!is_number || number.is_too_large || number.value < minimum || number.value > maximum) {
        return pawl_fail(error, is_number ? PAWL_ERROR_RANGE : PAWL_ERROR_ARGUMENT,
                         "expected a whole number from %" PRIu64 " to %" PRIu64 ", not \"%.60s\"",
                         minimum, maximum, text);
    }
    *value = number.value;
    return PAWL_OK;
}

pawl_result pawl_parse_i64(const char *text, int64_t minimum, int64_t maximum, int64_t *value,
                           pawl_error *error) {
    return pawl_parse_decimal(text, 0, minimum, maximum, value, error);
}

pawl_result pawl_parse_decimal(const char *text, uint32_t decimals, int64_t minimum,
                               int64_t maximum, int64_t *value, pawl_error *error) {
    digits number = {0};
    int64_t read = 0;
    bool is_negative = text[0] == '-';
    bool is_number = read_decimal(text + (is_negative || text[0] == '+'), decimals, &number);
    if (is_number && to_signed(number, is_negative, &read) && read >= minimum && read <= maximum) {
        *value = read;
        return PAWL_OK;
    }
    char lowest[DECIMAL_TEXT_BYTES];
    char highest[DECIMAL_TEXT_BYTES];
    format_decimal(minimum, decimals, lowest);
    format_decimal(maximum, decimals, highest);
    return pawl_fail(error, is_number ? PAWL_ERROR_RANGE : PAWL_ERROR_ARGUMENT,
                     "expected a %snumber from %s to %s, not \"%.60s\"",
                     decimals == 0 ? "whole " : "", lowest, highest, text);
}
