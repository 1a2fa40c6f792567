/* Judges a world at the end of a scene, from the bodies' motion alone, alike for every engine. */
#ifndef PAWL_TESTS_BENCH_QUALITY_H
#define PAWL_TESTS_BENCH_QUALITY_H

#include "tests/bench/physics/scenes.h"

typedef enum quality_kind {
    QUALITY_TOP_DRIFT_CM,
    QUALITY_DEEPEST_OVERLAP_CM,
    QUALITY_ESCAPED_BODIES,
    QUALITY_ENERGY_KEPT_PERCENT,
    QUALITY_COUNT
} quality_kind;

/* Whether the figure says anything about such a scene. */
bool quality_applies(scene_kind kind, quality_kind quality);

/* Returns false for lack of memory. */
bool quality_measure(const scene *built, const peer_engine *engine, void *world,
                     double figures[QUALITY_COUNT]);

#endif
