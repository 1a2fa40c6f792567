/* What every build computes. Each scene prints one line: its name and a digest of its results. */
#ifndef PAWL_TESTS_CROSS_SCENES_H
#define PAWL_TESTS_CROSS_SCENES_H

#include <pawl/physics.h>

typedef struct digest {
    uint64_t value;
} digest;

void digest_add(digest *sum, int64_t value);
void digest_add_hash(digest *sum, uint64_t hash);
void digest_add_vector(digest *sum, pawl_vec2 vector);
void digest_add_text(digest *sum, const char *text);
void digest_print(digest sum, const char *scene, const char *variant);

/* Ends the program unless it holds: builds that all failed alike would agree. */
void require(bool holds, const char *what);

void hash_maths(void);
void hash_worlds(bool uses_vectors);
void hash_games(void);
void verify_replays(const char *feed_path);

#endif
