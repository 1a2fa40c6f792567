/* Reading the fields of MessagePack arrays, each checked for its type and range. */
#include "proto/codec/unpack.h"

#include "common/base/text.h"

#include <msgpack.h>
#include <string.h>

enum {
    ZONE_BYTES = 16 * 1024 /* kept between uses: an everyday message then allocates nothing */
};

void pawl_unpacker_free(pawl_unpacker *unpacker) {
    if (unpacker->zone != NULL) {
        msgpack_zone_free(unpacker->zone);
    }
    *unpacker = (pawl_unpacker){0};
}

static bool parse(pawl_unpacker *unpacker, pawl_bytes value, msgpack_object *object) {
    if (unpacker->zone == NULL) {
        unpacker->zone = msgpack_zone_new(ZONE_BYTES);
        if (unpacker->zone == NULL) {
            return false;
        }
    }
    msgpack_zone_clear(unpacker->zone);
    return msgpack_unpack((const char *)value.data, value.size, NULL, unpacker->zone, object) ==
           MSGPACK_UNPACK_SUCCESS;
}

pawl_fields pawl_unpack_array(pawl_unpacker *unpacker, pawl_bytes *bytes) {
    const pawl_bytes value = {bytes->data, pawl_unpack_measure(*bytes)};
    msgpack_object object;
    if (value.size == 0 || !parse(unpacker, value, &object) ||
        object.type != MSGPACK_OBJECT_ARRAY) {
        unpacker->has_failed = true;
        return (pawl_fields){.unpacker = unpacker};
    }
    unpacker->has_failed = false;
    bytes->data += value.size;
    bytes->size -= value.size;
    return (pawl_fields){unpacker, object.via.array.ptr, object.via.array.size};
}

/* The next field, or NULL after failing the reading. */
static const msgpack_object *take(pawl_fields *fields, msgpack_object_type type) {
    if (!pawl_fields_more(fields) || fields->next->type != type) {
        pawl_fields_require(fields, false);
        return NULL;
    }
    fields->left--;
    return fields->next++;
}

pawl_fields pawl_fields_array(pawl_fields *fields) {
    const msgpack_object *field = take(fields, MSGPACK_OBJECT_ARRAY);
    if (field == NULL) {
        return (pawl_fields){.unpacker = fields->unpacker};
    }
    return (pawl_fields){fields->unpacker, field->via.array.ptr, field->via.array.size};
}

uint64_t pawl_fields_unsigned(pawl_fields *fields, uint64_t maximum) {
    const msgpack_object *field = take(fields, MSGPACK_OBJECT_POSITIVE_INTEGER);
    const bool fits = field != NULL && field->via.u64 <= maximum;
    pawl_fields_require(fields, fits);
    return fits ? field->via.u64 : 0;
}

uint32_t pawl_fields_unsigned32(pawl_fields *fields, uint32_t maximum) {
    return (uint32_t)pawl_fields_unsigned(fields, maximum);
}

int64_t pawl_fields_signed(pawl_fields *fields, int64_t minimum, int64_t maximum) {
    const bool is_negative =
        pawl_fields_more(fields) && fields->next->type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
    const int64_t value = is_negative ? take(fields, MSGPACK_OBJECT_NEGATIVE_INTEGER)->via.i64
                                      : (int64_t)pawl_fields_unsigned(fields, INT64_MAX);
    pawl_fields_require(fields, value >= minimum && value <= maximum);
    return pawl_fields_ok(fields) ? value : 0;
}

pawl_bytes pawl_fields_bytes(pawl_fields *fields, size_t max_size) {
    const msgpack_object *field = take(fields, MSGPACK_OBJECT_BIN);
    const bool fits = field != NULL && field->via.bin.size <= max_size;
    pawl_fields_require(fields, fits);
    return fits ? (pawl_bytes){(const uint8_t *)field->via.bin.ptr, field->via.bin.size}
                : (pawl_bytes){0};
}

void pawl_fields_exact_bytes(pawl_fields *fields, uint8_t *bytes, size_t size) {
    const pawl_bytes field = pawl_fields_bytes(fields, size);
    pawl_fields_require(fields, field.size == size);
    memset(bytes, 0, size);
    if (field.size == size && size > 0) {
        memcpy(bytes, field.data, size);
    }
}

void pawl_fields_text(pawl_fields *fields, char *text, size_t capacity) {
    const msgpack_object *field = take(fields, MSGPACK_OBJECT_STR);
    const bool fits = field != NULL && field->via.str.size < capacity &&
                      pawl_text_is_plain(field->via.str.ptr, field->via.str.size);
    pawl_fields_require(fields, fits);
    memset(text, 0, capacity);
    if (fits && field->via.str.size > 0) {
        memcpy(text, field->via.str.ptr, field->via.str.size);
    }
}
