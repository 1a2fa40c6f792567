/* Box2D 3 behind the engine interface, if the build found it. */
#include "tests/peers/engines/engine.h"

#ifdef PAWL_HAS_BOX2D_3

#include <box2d/box2d.h>
#include <stdlib.h>

enum {
    SUBSTEPS = 4 /* as its manual recommends */
};

typedef struct instance {
    b2WorldId world;
    b2BodyId bodies[];
} instance;

static b2Vec2 to_box2d(pawl_vec2 vector) {
    return (b2Vec2){fix16_to_float(vector.x), fix16_to_float(vector.y)};
}

static void add_shape(b2BodyId body, const b2ShapeDef *def, const pawl_geometry *geometry) {
    if (geometry->point_count == 1) {
        b2Circle circle = {to_box2d(geometry->points[0]), fix16_to_float(geometry->radius)};
        b2CreateCircleShape(body, def, &circle);
        return;
    }
    b2Vec2 points[PAWL_MAX_POLYGON_POINTS] = {0};
    for (uint32_t i = 0; i < geometry->point_count; i++) {
        points[i] = to_box2d(geometry->points[i]);
    }
    b2Hull hull = b2ComputeHull(points, (int)geometry->point_count);
    b2Polygon polygon = b2MakePolygon(&hull, 0);
    b2CreatePolygonShape(body, def, &polygon);
}

static b2BodyId add_body(b2WorldId world, const peer_scene *scene, const peer_body *source) {
    b2BodyDef def = b2DefaultBodyDef();
    def.type = source->is_static ? b2_staticBody : b2_dynamicBody;
    def.position = to_box2d(source->position);
    def.linearVelocity = to_box2d(source->velocity);
    def.rotation = b2MakeRot(fix16_to_float(source->angle));
    b2BodyId body = b2CreateBody(world, &def);

    b2ShapeDef shape = b2DefaultShapeDef();
    shape.density = fix16_to_float(source->density);
    shape.material.friction = fix16_to_float(scene->friction);
    shape.material.restitution = fix16_to_float(scene->restitution);
    for (uint32_t i = 0; i < source->shape_count; i++) {
        add_shape(body, &shape, &source->shapes[i]);
    }
    return body;
}

static void *create(const peer_scene *scene) {
    instance *self = calloc(1, sizeof *self + scene->body_count * sizeof self->bodies[0]);
    if (!self) {
        return NULL;
    }
    b2WorldDef def = b2DefaultWorldDef();
    def.gravity = to_box2d((pawl_vec2){0, scene->gravity_y});
    def.enableSleep = false;
    self->world = b2CreateWorld(&def);
    for (uint32_t i = 0; i < scene->body_count; i++) {
        self->bodies[i] = add_body(self->world, scene, &scene->bodies[i]);
    }
    return self;
}

static void destroy(void *world) {
    instance *self = world;
    b2DestroyWorld(self->world);
    free(self);
}

static void step(void *world) {
    instance *self = world;
    b2World_Step(self->world, 1.0F / PEER_STEPS_A_SECOND, SUBSTEPS);
}

static peer_motion motion(void *world, uint32_t body) {
    instance *self = world;
    b2Transform pose = b2Body_GetTransform(self->bodies[body]);
    b2Vec2 velocity = b2Body_GetLinearVelocity(self->bodies[body]);
    return (peer_motion){
        {pose.p.x, pose.p.y}, {velocity.x, velocity.y}, atan2f(pose.q.s, pose.q.c)};
}

const peer_engine peer_box2d_3 = {create, destroy, step, motion, NULL, NULL};

#else

const peer_engine peer_box2d_3 = {0};

#endif
