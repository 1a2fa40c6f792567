/* The framing of a replay file. */
#include "proto/replay/format.h"

#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#define XXH_NO_LONG_LONG /* leaves only XXH32 */
#include <xxhash.h>

/* As in PNG, the odd bytes show up a transfer that treats the file as text. */
static const uint8_t magic[] = {0x89, 'P', 'A', 'W', 'L', '\r', '\n', 0x1A};

enum {
    TYPE_OFFSET = 0,
    ENCODING_OFFSET = 1,
    SIZE_OFFSET = 4,
    TICK_OFFSET = 8,
    CHECKSUM_OFFSET = 16,
    HEAD_CHECKSUM_OFFSET = 20
};

void pawl_replay_store32(uint8_t *bytes, uint32_t value) {
    for (uint32_t i = 0; i < sizeof value; i++) {
        bytes[i] = (uint8_t)(value >> (8 * i));
    }
}

uint32_t pawl_replay_load32(const uint8_t *bytes) {
    uint32_t value = 0;
    for (uint32_t i = 0; i < sizeof value; i++) {
        value |= (uint32_t)bytes[i] << (8 * i);
    }
    return value;
}

void pawl_replay_store64(uint8_t *bytes, uint64_t value) {
    pawl_replay_store32(bytes, (uint32_t)value);
    pawl_replay_store32(bytes + sizeof(uint32_t), (uint32_t)(value >> 32));
}

uint64_t pawl_replay_load64(const uint8_t *bytes) {
    return pawl_replay_load32(bytes) | (uint64_t)pawl_replay_load32(bytes + sizeof(uint32_t)) << 32;
}

void pawl_replay_signature_write(uint8_t bytes[PAWL_REPLAY_SIGNATURE_BYTES]) {
    memcpy(bytes, magic, sizeof magic);
    pawl_replay_store32(bytes + sizeof magic, PAWL_REPLAY_VERSION);
}

pawl_result pawl_replay_signature_read(pawl_bytes bytes, uint32_t *version, pawl_error *error) {
    if (bytes.size == 0) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED, "the file is empty");
    }
    if (memcmp(bytes.data, magic, bytes.size < sizeof magic ? bytes.size : sizeof magic) != 0) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED, "the file is not a Pawl replay");
    }
    if (bytes.size < PAWL_REPLAY_SIGNATURE_BYTES) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED,
                         "the replay is incomplete: it is cut short within its signature");
    }
    *version = pawl_replay_load32(bytes.data + sizeof magic);
    if (*version == 0) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED, "the replay is damaged: it has no version");
    }
    if (*version > PAWL_REPLAY_VERSION) {
        return pawl_fail(error, PAWL_ERROR_VERSION,
                         "the replay has format %" PRIu32
                         " and needs a newer Pawl: %s reads up to %d",
                         *version, pawl_version(), PAWL_REPLAY_VERSION);
    }
    return PAWL_OK;
}

bool pawl_replay_stores_blob(const pawl_match_header *header, uint32_t index) {
    for (uint32_t i = 0; i < index; i++) {
        if (memcmp(header->content[i].hash, header->content[index].hash, PAWL_CONTENT_HASH_BYTES) ==
            0) {
            return false;
        }
    }
    return true;
}

uint32_t pawl_block_checksum(pawl_bytes bytes) {
    return XXH32(bytes.data, bytes.size, 0);
}

void pawl_block_head_write(const pawl_block_head *head, uint8_t bytes[PAWL_BLOCK_HEAD_BYTES]) {
    memset(bytes, 0, PAWL_BLOCK_HEAD_BYTES);
    bytes[TYPE_OFFSET] = head->type;
    bytes[ENCODING_OFFSET] = head->encoding;
    pawl_replay_store32(bytes + SIZE_OFFSET, head->size);
    pawl_replay_store64(bytes + TICK_OFFSET, head->tick);
    pawl_replay_store32(bytes + CHECKSUM_OFFSET, head->checksum);
    pawl_replay_store32(bytes + HEAD_CHECKSUM_OFFSET,
                        pawl_block_checksum((pawl_bytes){bytes, HEAD_CHECKSUM_OFFSET}));
}

bool pawl_block_head_read(const uint8_t bytes[PAWL_BLOCK_HEAD_BYTES], pawl_block_head *head) {
    head->type = bytes[TYPE_OFFSET];
    head->encoding = bytes[ENCODING_OFFSET];
    head->size = pawl_replay_load32(bytes + SIZE_OFFSET);
    head->tick = pawl_replay_load64(bytes + TICK_OFFSET);
    head->checksum = pawl_replay_load32(bytes + CHECKSUM_OFFSET);
    return pawl_replay_load32(bytes + HEAD_CHECKSUM_OFFSET) ==
           pawl_block_checksum((pawl_bytes){bytes, HEAD_CHECKSUM_OFFSET});
}
