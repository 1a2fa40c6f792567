/* Records a match of arena between its own bots. */
#ifndef PAWL_TESTS_BENCH_REPLAY_MATCH_H
#define PAWL_TESTS_BENCH_REPLAY_MATCH_H

#include <pawl/replay.h>

enum {
    BENCH_BOTS = 16,
    BENCH_TICKS_PER_SECOND = 60
};

/* `aim_count` gets the number of times that any bot's aim changed. */
pawl_result bench_record_match(FILE *file, uint64_t tick_count, uint64_t *aim_count,
                               pawl_error *error);

#endif
