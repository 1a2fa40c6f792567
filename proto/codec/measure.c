/* Finding the end of a MessagePack value without building it.
 *
 * msgpack-c allocates for a declared length before it has seen the data. Once this scan has found
 * every declared item, what it allocates is in proportion to the bytes that really arrived. */
#include "proto/codec/unpack.h"

enum {
    FIRST_MARKER = 0xC0, /* the markers that the table describes */
    LAST_MARKER = 0xDF,
    UNUSED_MARKER = 0xC1
};

/* What follows a marker: a big-endian length, some fixed bytes, then `length` bytes or groups. */
typedef struct marker_shape {
    uint8_t length_bytes;
    uint8_t fixed_bytes;
    uint8_t group_values; /* 1 in an array, 2 in a map, 0 if the length counts bytes */
} marker_shape;

static const marker_shape shapes[LAST_MARKER - FIRST_MARKER + 1] = {
    {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0},             /* nil, unused, false, true */
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* bin */
    {1, 1, 0}, {2, 1, 0}, {4, 1, 0},                        /* ext */
    {0, 4, 0}, {0, 8, 0},                                   /* float */
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* uint */
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* int */
    {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0}, {0, 17, 0}, /* fixext */
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* str */
    {2, 0, 1}, {4, 0, 1},                                   /* array */
    {2, 0, 2}, {4, 0, 2},                                   /* map */
};

typedef struct extent {
    uint64_t size;        /* of the value, without the values inside it; 0 if it is invalid */
    uint64_t value_count; /* directly inside it */
} extent;

static extent extent_from_table(const uint8_t *value, size_t left) {
    const marker_shape shape = shapes[value[0] - FIRST_MARKER];
    if (value[0] == UNUSED_MARKER || left <= shape.length_bytes) {
        return (extent){0, 0};
    }
    uint64_t length = 0;
    for (uint32_t i = 1; i <= shape.length_bytes; i++) {
        length = length << 8 | value[i];
    }
    const uint64_t head_size = UINT64_C(1) + shape.length_bytes + shape.fixed_bytes;
    return shape.group_values == 0 ? (extent){head_size + length, 0}
                                   : (extent){head_size, length * shape.group_values};
}

static extent extent_of(const uint8_t *value, size_t left) {
    const uint64_t marker = value[0];
    if (marker < 0x80 || marker > LAST_MARKER) { /* fixint */
        return (extent){1, 0};
    }
    if (marker < 0x90) { /* fixmap */
        return (extent){1, 2 * (marker - 0x80)};
    }
    if (marker < 0xA0) { /* fixarray */
        return (extent){1, marker - 0x90};
    }
    if (marker < FIRST_MARKER) { /* fixstr */
        return (extent){1 + marker - 0xA0, 0};
    }
    return extent_from_table(value, left);
}

size_t pawl_unpack_measure(pawl_bytes bytes) {
    uint64_t missing[PAWL_MAX_UNPACK_DEPTH + 1] = {1}; /* values still to come, at each depth */
    uint32_t depth = 0;
    size_t size = 0;
    while (size < bytes.size) {
        const extent next = extent_of(bytes.data + size, bytes.size - size);
        if (next.size == 0 || next.size > bytes.size - size) {
            return 0;
        }
        size += (size_t)next.size;
        missing[depth]--;
        if (next.value_count > 0) {
            if (depth == PAWL_MAX_UNPACK_DEPTH) {
                return 0;
            }
            missing[++depth] = next.value_count;
        }
        while (missing[depth] == 0) {
            if (depth-- == 0) {
                return size;
            }
        }
    }
    return 0;
}
