/* Compression, and its limits. */
#include "proto/codec/compress.h"

#include <criterion/criterion.h>

static const uint8_t plain[5000] = {1, 2, 3};

Test(compress, appends_in_both_directions) {
    pawl_buffer packed = {0};
    pawl_buffer unpacked = {0};
    pawl_buffer_append(&packed, "a", 1);
    pawl_buffer_append(&unpacked, "b", 1);
    cr_assert(pawl_compress(&packed, (pawl_bytes){plain, sizeof plain}, 1));
    cr_assert(packed.size < 100 && packed.data[0] == 'a');
    const pawl_bytes frame = {packed.data + 1, packed.size - 1};
    cr_assert_eq(pawl_decompress(&unpacked, frame, sizeof plain, NULL), PAWL_OK);
    cr_assert(unpacked.size == 1 + sizeof plain && unpacked.data[0] == 'b');
    cr_assert_arr_eq(unpacked.data + 1, plain, sizeof plain);
    pawl_buffer_free(&packed);
    pawl_buffer_free(&unpacked);
}

Test(compress, refuses_a_bomb_a_cut_frame_and_extra_bytes_before_allocating) {
    uint8_t storage[100] = {0};
    pawl_buffer packed = pawl_buffer_over(storage, sizeof storage);
    cr_assert(pawl_compress(&packed, (pawl_bytes){plain, sizeof plain}, 1));
    pawl_buffer out = {0};
    cr_assert_eq(pawl_decompress(&out, pawl_buffer_bytes(&packed), sizeof plain - 1, NULL),
                 PAWL_ERROR_RANGE);
    for (size_t size = 0; size < sizeof storage; size++) {
        if (size != packed.size) {
            cr_assert_eq(pawl_decompress(&out, (pawl_bytes){storage, size}, SIZE_MAX, NULL),
                         PAWL_ERROR_MALFORMED);
        }
    }
    cr_assert_null(out.data);
}

Test(compress, refuses_a_frame_that_hides_or_misstates_its_size) {
    /* Each has one block that repeats 'x' 100 times. */
    const uint8_t honest[] = {0x28, 0xB5, 0x2F, 0xFD, 0x20, 100, 0x23, 0x03, 0, 'x'};
    const uint8_t lying[] = {0x28, 0xB5, 0x2F, 0xFD, 0x20, 10, 0x23, 0x03, 0, 'x'};
    const uint8_t silent[] = {0x28, 0xB5, 0x2F, 0xFD, 0x00, 0, 0x23, 0x03, 0, 'x'};
    pawl_buffer out = {0};
    cr_assert_eq(pawl_decompress(&out, (pawl_bytes){honest, sizeof honest}, 100, NULL), PAWL_OK);
    cr_assert_neq(pawl_decompress(&out, (pawl_bytes){lying, sizeof lying}, 100, NULL), PAWL_OK);
    cr_assert_neq(pawl_decompress(&out, (pawl_bytes){silent, sizeof silent}, 100, NULL), PAWL_OK);
    cr_assert_eq(out.size, 100);
    pawl_buffer_free(&out);
}

Test(compress, fails_when_a_borrowed_buffer_is_too_small) {
    uint8_t storage[8];
    pawl_buffer packed = pawl_buffer_over(storage, sizeof storage);
    cr_assert_not(pawl_compress(&packed, (pawl_bytes){plain, sizeof plain}, 1));
    cr_assert_eq(packed.size, 0);
}
