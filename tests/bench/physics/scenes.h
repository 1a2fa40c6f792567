/* The scenes of the physics benchmark, as data that every engine is given. */
#ifndef PAWL_TESTS_BENCH_SCENES_H
#define PAWL_TESTS_BENCH_SCENES_H

#include "tests/peers/engines/engine.h"

typedef enum scene_kind {
    SCENE_PYRAMID, /* its last body is the top box */
    SCENE_PILE,
    SCENE_GAS
} scene_kind;

typedef struct scene_plan {
    const char *name;
    scene_kind kind;
    uint32_t moving_bodies;
    uint32_t columns; /* of the grid that they start in, or of the pyramid's base */
    uint32_t steps;
    double target; /* for Pawl's time, as a fraction of Box2D 2's */
    bool measures_rollback;
} scene_plan;

typedef struct scene {
    const scene_plan *plan;
    peer_scene data;    /* one shape a body: a circle or a box, centred on it */
    pawl_bounds inside; /* a body whose centre is outside has escaped */
} scene;

/* Returns false for lack of memory. */
bool scene_create(const scene_plan *plan, scene *built);
void scene_destroy(scene *built);

#endif
