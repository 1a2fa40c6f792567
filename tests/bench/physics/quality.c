/* Drift, overlap, escapes and energy, in doubles and with no engine's collision code. */
#include "tests/bench/physics/quality.h"

#include <math.h>
#include <stdlib.h>

/* A box with rounded corners: a circle has no half sizes, and a box no radius. */
typedef struct solid {
    peer_motion motion;
    peer_vector axis; /* its x axis */
    peer_vector half;
    double radius;
    double reach; /* of its farthest point */
} solid;

static solid make_solid(const pawl_geometry *shape, peer_motion motion) {
    peer_vector corner = peer_vector_from(shape->points[0]);
    double radius = fix16_to_dbl(shape->radius);
    return (solid){motion,
                   {cos(motion.angle), sin(motion.angle)},
                   {fabs(corner.x), fabs(corner.y)},
                   radius,
                   hypot(corner.x, corner.y) + radius};
}

static peer_vector offset(const solid *from, const solid *to) {
    return (peer_vector){to->motion.position.x - from->motion.position.x,
                         to->motion.position.y - from->motion.position.y};
}

/* The vector's lengths along the solid's two axes. */
static peer_vector along_axes(const solid *frame, peer_vector vector) {
    return (peer_vector){fabs(vector.x * frame->axis.x + vector.y * frame->axis.y),
                         fabs(vector.y * frame->axis.x - vector.x * frame->axis.y)};
}

static double circle_overlap(const solid *circle, const solid *other) {
    peer_vector apart = along_axes(other, offset(other, circle));
    double x = apart.x - other->half.x;
    double y = apart.y - other->half.y;
    double distance = hypot(fmax(x, 0), fmax(y, 0)) + fmin(fmax(x, y), 0);
    return circle->radius + other->radius - distance;
}

/* The lesser overlap of two boxes along the axes of the first. */
static double face_overlap(const solid *a, const solid *b) {
    peer_vector apart = along_axes(a, offset(a, b));
    peer_vector turn = along_axes(a, b->axis);
    return fmin(a->half.x + b->half.x * turn.x + b->half.y * turn.y - apart.x,
                a->half.y + b->half.x * turn.y + b->half.y * turn.x - apart.y);
}

static double overlap(const solid *a, const solid *b) {
    peer_vector apart = offset(a, b);
    if (fabs(apart.x) > a->reach + b->reach || fabs(apart.y) > a->reach + b->reach) {
        return 0;
    }
    if (a->radius > 0) {
        return circle_overlap(a, b);
    }
    return b->radius > 0 ? circle_overlap(b, a) : fmin(face_overlap(a, b), face_overlap(b, a));
}

static double deepest_overlap(const peer_scene *data, const solid *solids) {
    double deepest = 0;
    for (uint32_t i = 0; i < data->body_count; i++) {
        /* The walls come first, so they are met only as the other of a pair. */
        for (uint32_t other = 0; other < i && !data->bodies[i].is_static; other++) {
            deepest = fmax(deepest, overlap(&solids[i], &solids[other]));
        }
    }
    return deepest;
}

static uint32_t count_escaped(const scene *built, const solid *solids) {
    peer_vector low = peer_vector_from(built->inside.low);
    peer_vector high = peer_vector_from(built->inside.high);
    uint32_t count = 0;
    for (uint32_t i = 0; i < built->data.body_count; i++) {
        peer_vector at = solids[i].motion.position;
        bool is_inside = at.x >= low.x && at.x <= high.x && at.y >= low.y && at.y <= high.y;
        count += !is_inside && !built->data.bodies[i].is_static;
    }
    return count;
}

/* For bodies of one mass that do not spin. */
static double energy_kept(const peer_scene *data, const solid *solids) {
    double before = 0;
    double after = 0;
    for (uint32_t i = 0; i < data->body_count; i++) {
        peer_vector first = peer_vector_from(data->bodies[i].velocity);
        peer_vector last = solids[i].motion.velocity;
        before += first.x * first.x + first.y * first.y;
        after += last.x * last.x + last.y * last.y;
    }
    return before > 0 ? after / before : 0;
}

static double top_drift(const peer_scene *data, const solid *solids) {
    peer_vector first = peer_vector_from(data->bodies[data->body_count - 1].position);
    peer_vector last = solids[data->body_count - 1].motion.position;
    return hypot(last.x - first.x, last.y - first.y);
}

bool quality_applies(scene_kind kind, quality_kind quality) {
    switch (quality) {
    case QUALITY_TOP_DRIFT_CM:
        return kind == SCENE_PYRAMID;
    case QUALITY_ESCAPED_BODIES:
        return kind != SCENE_PYRAMID;
    case QUALITY_ENERGY_KEPT_PERCENT:
        return kind == SCENE_GAS;
    default:
        return true;
    }
}

bool quality_measure(const scene *built, const peer_engine *engine, void *world,
                     double figures[QUALITY_COUNT]) {
    const peer_scene *data = &built->data;
    solid *solids = calloc(data->body_count, sizeof *solids);
    if (!solids) {
        return false;
    }
    for (uint32_t i = 0; i < data->body_count; i++) {
        solids[i] = make_solid(&data->bodies[i].shapes[0], engine->motion(world, i));
    }
    figures[QUALITY_TOP_DRIFT_CM] = 100 * top_drift(data, solids);
    figures[QUALITY_DEEPEST_OVERLAP_CM] = 100 * deepest_overlap(data, solids);
    figures[QUALITY_ESCAPED_BODIES] = count_escaped(built, solids);
    figures[QUALITY_ENERGY_KEPT_PERCENT] = 100 * energy_kept(data, solids);
    free(solids);
    return true;
}
