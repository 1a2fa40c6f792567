/* One interface to Pawl's physics and to its peers, so that all are given the very same scene. */
#ifndef PAWL_TESTS_PEERS_ENGINE_H
#define PAWL_TESTS_PEERS_ENGINE_H

#include <pawl/physics.h>

PAWL_BEGIN_DECLARATIONS

enum {
    PEER_STEPS_A_SECOND = 60,
    PEER_MAX_SHAPES = 3 /* of one body: enough to move its centre off every shape's own */
};

/* In fixed point, which within 256 m converts to a float without rounding. */
typedef struct peer_body {
    pawl_geometry shapes[PEER_MAX_SHAPES]; /* circles, and sharp counter-clockwise polygons */
    uint32_t shape_count;
    pawl_vec2 position;
    pawl_vec2 velocity;
    fix16_t angle;
    fix16_t density;
    bool is_static;
} peer_body;

typedef struct peer_scene {
    peer_body *bodies;
    uint32_t body_count;
    fix16_t gravity_y;
    /* Of every contact, however an engine mixes the values of two shapes. */
    fix16_t friction;
    fix16_t restitution;
} peer_scene;

typedef struct peer_vector {
    double x;
    double y;
} peer_vector;

typedef struct peer_motion {
    peer_vector position;
    peer_vector velocity;
    double angle;
} peer_motion;

typedef struct peer_mass {
    double mass;
    double inertia;     /* about the centre */
    peer_vector center; /* in the body's coordinates */
} peer_mass;

typedef struct peer_hit {
    uint32_t body;
    double fraction;
    peer_vector point;
    peer_vector normal;
} peer_hit;

/* A world runs on one thread and never sleeps. Bodies are named by their index in the scene. */
typedef struct peer_engine {
    void *(*create)(const peer_scene *scene); /* NULL on failure */
    void (*destroy)(void *world);
    void (*step)(void *world);
    peer_motion (*motion)(void *world, uint32_t body);
    /* Only Pawl and Box2D 2 have these two. */
    peer_mass (*mass)(void *world, uint32_t body);
    bool (*cast_ray)(void *world, pawl_vec2 origin, pawl_vec2 translation, peer_hit *hit);
} peer_engine;

extern const peer_engine peer_pawl;
extern const peer_engine peer_box2d_2;
extern const peer_engine peer_box2d_3; /* all NULL in a build without it */
extern const peer_engine peer_chipmunk;

/* Of a world that peer_pawl made. */
pawl_state *peer_pawl_state(void *world);

static inline peer_vector peer_vector_from(pawl_vec2 vector) {
    peer_vector result = {fix16_to_dbl(vector.x), fix16_to_dbl(vector.y)};
    return result;
}

PAWL_END_DECLARATIONS

#endif
