/* Writing MessagePack, through msgpack-c. */
#include "proto/codec/pack.h"

#include <msgpack.h>
#include <string.h>

static int append(void *buffer, const char *bytes, size_t size) {
    return pawl_buffer_append(buffer, bytes, size) ? 0 : -1;
}

static msgpack_packer packer_into(pawl_buffer *buffer) {
    msgpack_packer packer;
    msgpack_packer_init(&packer, buffer, append);
    return packer;
}

void pawl_pack_array(pawl_buffer *buffer, uint32_t count) {
    msgpack_packer packer = packer_into(buffer);
    msgpack_pack_array(&packer, count);
}

void pawl_pack_unsigned(pawl_buffer *buffer, uint64_t value) {
    msgpack_packer packer = packer_into(buffer);
    msgpack_pack_uint64(&packer, value);
}

void pawl_pack_wide_unsigned(pawl_buffer *buffer, uint64_t value) {
    msgpack_packer packer = packer_into(buffer);
    msgpack_pack_fix_uint64(&packer, value);
}

void pawl_pack_signed(pawl_buffer *buffer, int64_t value) {
    msgpack_packer packer = packer_into(buffer);
    msgpack_pack_int64(&packer, value);
}

void pawl_pack_text(pawl_buffer *buffer, const char *text) {
    msgpack_packer packer = packer_into(buffer);
    const size_t size = strlen(text);
    msgpack_pack_str(&packer, size);
    msgpack_pack_str_body(&packer, text, size);
}

void pawl_pack_bytes(pawl_buffer *buffer, pawl_bytes bytes) {
    msgpack_packer packer = packer_into(buffer);
    msgpack_pack_bin(&packer, bytes.size);
    msgpack_pack_bin_body(&packer, bytes.data, bytes.size);
}
