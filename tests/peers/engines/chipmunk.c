/* Chipmunk 7 behind the engine interface, with its default of 10 iterations. */
#include "tests/peers/engines/engine.h"

#include <chipmunk/chipmunk.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The overlap that it leaves alone. Its default of 0.1 is meant for pixels; this is Box2D's. */
static const double slop_m = 0.005;

typedef struct member {
    cpBody *body;
    cpShape *shapes[PEER_MAX_SHAPES];
} member;

typedef struct instance {
    cpSpace *space;
    uint32_t member_count;
    member members[];
} instance;

static cpVect to_chipmunk(pawl_vec2 vector) {
    return cpv(fix16_to_dbl(vector.x), fix16_to_dbl(vector.y));
}

static cpShape *new_shape(cpBody *body, const pawl_geometry *geometry) {
    if (geometry->point_count == 1) {
        return cpCircleShapeNew(body, fix16_to_dbl(geometry->radius),
                                to_chipmunk(geometry->points[0]));
    }
    cpVect points[PAWL_MAX_POLYGON_POINTS] = {0};
    for (uint32_t i = 0; i < geometry->point_count; i++) {
        points[i] = to_chipmunk(geometry->points[i]);
    }
    return cpPolyShapeNew(body, (int)geometry->point_count, points, cpTransformIdentity, 0);
}

static member add_body(cpSpace *space, const peer_scene *scene, const peer_body *source) {
    member added = {.body = source->is_static ? cpBodyNewStatic() : cpBodyNew(0, 0)};
    cpBodySetPosition(added.body, to_chipmunk(source->position));
    cpBodySetVelocity(added.body, to_chipmunk(source->velocity));
    cpBodySetAngle(added.body, fix16_to_dbl(source->angle));
    cpSpaceAddBody(space, added.body);
    for (uint32_t i = 0; i < source->shape_count; i++) {
        cpShape *shape = new_shape(added.body, &source->shapes[i]);
        cpShapeSetDensity(shape, fix16_to_dbl(source->density));
        /* A contact multiplies the two shapes' values. */
        cpShapeSetFriction(shape, sqrt(fix16_to_dbl(scene->friction)));
        cpShapeSetElasticity(shape, sqrt(fix16_to_dbl(scene->restitution)));
        added.shapes[i] = cpSpaceAddShape(space, shape);
    }
    return added;
}

/* Debian's build prints a banner with the first space, which must stay out of the JSON Lines. */
static cpSpace *new_space(void) {
    fflush(stdout);
    int output = dup(STDOUT_FILENO);
    if (output < 0) {
        return cpSpaceNew();
    }
    dup2(STDERR_FILENO, STDOUT_FILENO);
    cpSpace *space = cpSpaceNew();
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
    return space;
}

static void *create(const peer_scene *scene) {
    instance *self = calloc(1, sizeof *self + scene->body_count * sizeof self->members[0]);
    if (!self) {
        return NULL;
    }
    self->space = new_space();
    self->member_count = scene->body_count;
    cpSpaceSetGravity(self->space, cpv(0, fix16_to_dbl(scene->gravity_y)));
    cpSpaceSetCollisionSlop(self->space, slop_m);
    for (uint32_t i = 0; i < scene->body_count; i++) {
        self->members[i] = add_body(self->space, scene, &scene->bodies[i]);
    }
    return self;
}

static void destroy(void *world) {
    instance *self = world;
    cpSpaceFree(self->space);
    for (uint32_t i = 0; i < self->member_count; i++) {
        for (uint32_t shape = 0; shape < PEER_MAX_SHAPES; shape++) {
            cpShapeFree(self->members[i].shapes[shape]);
        }
        cpBodyFree(self->members[i].body);
    }
    free(self);
}

static void step(void *world) {
    instance *self = world;
    cpSpaceStep(self->space, 1.0 / PEER_STEPS_A_SECOND);
}

static peer_motion motion(void *world, uint32_t index) {
    instance *self = world;
    const cpBody *body = self->members[index].body;
    cpVect position = cpBodyGetPosition(body);
    cpVect velocity = cpBodyGetVelocity(body);
    return (peer_motion){{position.x, position.y}, {velocity.x, velocity.y}, cpBodyGetAngle(body)};
}

const peer_engine peer_chipmunk = {create, destroy, step, motion, NULL, NULL};
