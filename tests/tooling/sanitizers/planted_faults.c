/* Tests whose assertions hold, so that only a sanitizer can fail them. The volatiles keep the
 * compiler from seeing, and removing, the faults. */
#include <criterion/criterion.h>

#include <limits.h>
#include <stdlib.h>

enum {
    BLOCK_BYTES = 64,
    LEAKED_BLOCKS = 16 /* a stale copy of a pointer on the stack hides one block, but not all */
};

Test(planted, nothing) {
    char *volatile block = calloc(1, BLOCK_BYTES);
    cr_expect_not_null(block);
    free(block);
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the leak is the point. */
Test(planted, leak) {
    for (int i = 0; i < LEAKED_BLOCKS; i++) {
        char *volatile block = calloc(1, BLOCK_BYTES);
        cr_expect_not_null(block);
    }
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

Test(planted, heap_overflow) {
    volatile char *volatile block = NULL;
    char *memory = calloc(1, BLOCK_BYTES);
    cr_expect_not_null(memory);
    block = memory;
    block[BLOCK_BYTES] = 1;
    free(memory);
}

Test(planted, undefined_behaviour) {
    volatile int largest = INT_MAX;
    volatile int sum = largest + 1;
    cr_expect_neq(sum, 0);
}
