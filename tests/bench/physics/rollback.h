/* Times what a rollback adds to Pawl's steps. */
#ifndef PAWL_TESTS_BENCH_ROLLBACK_H
#define PAWL_TESTS_BENCH_ROLLBACK_H

#include "tests/bench/physics/scenes.h"

/* Means over the whole scene. */
typedef struct rollback_times {
    double snapshot_ms;      /* one save, one hash and one restore */
    double step_ms;          /* the step after the save */
    double restored_step_ms; /* the same step again, straight after the restore */
} rollback_times;

/* Returns false for lack of memory, or if a restore did not bring back the saved state. */
bool rollback_measure(const scene *built, rollback_times *times);

#endif
