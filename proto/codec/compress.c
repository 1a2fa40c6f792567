/* zstd frames, with a limit on what they may unpack to. */
#include "proto/codec/compress.h"

#include <zstd.h>

bool pawl_compress(pawl_buffer *out, pawl_bytes in, int level) {
    const size_t start = out->size;
    const size_t capacity = out->is_borrowed ? out->capacity - start : ZSTD_compressBound(in.size);
    uint8_t *space = pawl_buffer_extend(out, capacity);
    if (space == NULL) {
        return false;
    }
    const size_t size = ZSTD_compress(space, capacity, in.data, in.size, level);
    out->has_failed = ZSTD_isError(size) != 0;
    out->size = out->has_failed ? start : start + size;
    return !out->has_failed;
}

static pawl_result read_declared_size(pawl_bytes in, size_t max_size, size_t *size,
                                      pawl_error *error) {
    const unsigned long long declared = ZSTD_getFrameContentSize(in.data, in.size);
    if (declared == ZSTD_CONTENTSIZE_ERROR || declared == ZSTD_CONTENTSIZE_UNKNOWN) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED,
                         "the compressed data is not a zstd frame that declares its size");
    }
    if (declared > max_size) {
        return pawl_fail(error, PAWL_ERROR_RANGE,
                         "the compressed data declares %llu bytes, over the limit of %zu", declared,
                         max_size);
    }
    if (ZSTD_findFrameCompressedSize(in.data, in.size) != in.size) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED,
                         "the compressed data is not exactly one whole zstd frame");
    }
    *size = (size_t)declared;
    return PAWL_OK;
}

pawl_result pawl_decompress(pawl_buffer *out, pawl_bytes in, size_t max_size, pawl_error *error) {
    size_t size = 0;
    const pawl_result result = read_declared_size(in, max_size, &size, error);
    if (result != PAWL_OK) {
        return result;
    }
    const pawl_buffer before = *out;
    uint8_t *space = pawl_buffer_extend(out, size);
    if (space == NULL) {
        out->has_failed = before.has_failed;
        return pawl_fail(error, PAWL_ERROR_MEMORY, "no memory to decompress %zu bytes", size);
    }
    if (ZSTD_decompress(space, size, in.data, in.size) != size) {
        out->size = before.size;
        return pawl_fail(error, PAWL_ERROR_MALFORMED, "the compressed data is damaged");
    }
    return PAWL_OK;
}
