/* Prints the instruction set in use, and then a digest of each scene. The argument is the feed of
 * replays. With "scalar" instead, it runs the physics scenes alone, with the vector code turned off
 * at run time. */
#include "tests/cross/scenes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each step can be undone, so no later value hides one that differed. */
void digest_add_hash(digest *sum, uint64_t hash) {
    const uint64_t mixed = ((sum->value ^ hash) + 1) * UINT64_C(0x9E3779B97F4A7C15);
    sum->value = mixed ^ (mixed >> 29);
}

void digest_add(digest *sum, int64_t value) {
    digest_add_hash(sum, (uint64_t)value);
}

void digest_add_vector(digest *sum, pawl_vec2 vector) {
    digest_add(sum, vector.x);
    digest_add(sum, vector.y);
}

void digest_add_text(digest *sum, const char *text) {
    for (; *text != 0; text++) {
        digest_add(sum, (uint8_t)*text);
    }
}

void digest_print(digest sum, const char *scene, const char *variant) {
    printf("%s/%s %016" PRIx64 "\n", scene, variant, sum.value);
}

void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "a scene expected: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

int main(int count, char **arguments) {
    const bool is_scalar = count == 2 && strcmp(arguments[1], "scalar") == 0;
    require(count == 2, "the feed of replays, or \"scalar\"");
    hash_worlds(!is_scalar);
    if (!is_scalar) {
        hash_maths();
        hash_games();
        verify_replays(arguments[1]);
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
