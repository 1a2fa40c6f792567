/* Times engines on one scene, in turns so short that a busy machine slows all of them alike. */
#ifndef PAWL_TESTS_BENCH_RACE_H
#define PAWL_TESTS_BENCH_RACE_H

#include "tests/bench/physics/quality.h"

enum {
    RACE_TURNS = 20 /* must divide every scene's steps */
};

/* Set the first two members. */
typedef struct racer {
    const char *name;
    const peer_engine *engine;
    void *world;
    double best_turn_ms[RACE_TURNS];
    double step_ms;
    double quality[QUALITY_COUNT];
} racer;

/* Returns false if a world could not be made or judged. */
bool race_run(const scene *built, racer *racers, uint32_t racer_count, uint32_t repeats);

#endif
