/* Taking inputs apart, and writing seeds. */
#include "tests/fuzz/harness/fuzz.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fuzz_fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

bool fuzz_accepts(pawl_result result, const pawl_error *error) {
    FUZZ_REQUIRE(result == PAWL_OK || (error->result == result && error->message[0] != '\0'));
    return result == PAWL_OK;
}

void fuzz_add_seed(fuzz_seeds *seeds, pawl_buffer *input) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%u", seeds->folder, seeds->count++);
    FILE *file = fopen(path, "wb");
    FUZZ_REQUIRE(file != NULL && !input->has_failed);
    FUZZ_REQUIRE(fwrite(input->data, 1, input->size, file) == input->size);
    FUZZ_REQUIRE(fclose(file) == 0);
    pawl_buffer_free(input);
}

pawl_bytes fuzz_take_bytes(pawl_bytes *input, size_t size) {
    const pawl_bytes taken = {input->data, size < input->size ? size : input->size};
    *input = (pawl_bytes){input->data + taken.size, input->size - taken.size};
    return taken;
}

uint8_t fuzz_take_byte(pawl_bytes *input) {
    const pawl_bytes taken = fuzz_take_bytes(input, 1);
    return taken.size > 0 ? taken.data[0] : 0;
}

void fuzz_put_byte(pawl_buffer *input, size_t byte) {
    pawl_buffer_append(input, &(uint8_t){(uint8_t)byte}, 1);
}

bool fuzz_are_equal(pawl_bytes first, pawl_bytes second) {
    return first.size == second.size &&
           (first.size == 0 || memcmp(first.data, second.data, first.size) == 0);
}
