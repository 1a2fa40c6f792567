/* Finds what a fast body meets first on one leg of its way. */
#include "common/physics/step/flight.h"
#include "common/physics/query/search.h"
#include "common/physics/solver/scaled.h"

pawl_sweep pawl_way_from(const pawl_sweep *way, int32_t fraction) {
    if (fraction == 0) {
        return *way;
    }
    const pawl_vec2 done = pawl_times(way->travel, fraction);
    return (pawl_sweep){way->local_center, pawl_plus(way->center, done),
                        pawl_sweep_pose(way, fraction).rotation, pawl_minus(way->travel, done),
                        way->turn_q30 - pawl_product(way->turn_q30, fraction, PAWL_ROTATION_BITS)};
}

static pawl_pose start_of(const pawl_sweep *way) {
    return (pawl_pose){pawl_minus(way->center, pawl_turn(way->rotation, way->local_center)),
                       way->rotation};
}

pawl_bounds pawl_start_bounds(const pawl_hull *local, const pawl_sweep *way, fix16_t reach) {
    pawl_hull placed;
    const pawl_bounds bounds = pawl_hull_place(local, start_of(way), &placed);
    if (way->turn_q30 == 0) {
        return bounds;
    }
    const int64_t swing =
        (pawl_min64(pawl_abs64(way->turn_q30), INT32_MAX) * reach) >> PAWL_ROTATION_BITS;
    const pawl_bounds disc = pawl_bounds_grow((pawl_bounds){way->center, way->center}, reach);
    const pawl_bounds swung = pawl_bounds_grow(bounds, (fix16_t)swing);
    const pawl_bounds both = {
        {pawl_fix_max(disc.low.x, swung.low.x), pawl_fix_max(disc.low.y, swung.low.y)},
        {pawl_fix_min(disc.high.x, swung.high.x), pawl_fix_min(disc.high.y, swung.high.y)}};
    return pawl_bounds_join(bounds, both);
}

static pawl_sweep way_of(const pawl_step *step, uint32_t index, int32_t elapsed) {
    const uint32_t slot = step->work->slot_of_body[index];
    const pawl_body *body = &step->bodies[index];
    if (slot == 0) {
        return (pawl_sweep){{0, 0}, pawl_pose_of(body).position, body->rotation, {0, 0}, 0};
    }
    return pawl_way_from(&step->work->ways[slot], elapsed);
}

static bool can_hit(const pawl_step *step, const pawl_flight *flight, pawl_pair shapes) {
    const pawl_shape *other = &step->shapes[shapes.b];
    const pawl_body *body = &step->bodies[other->body];
    const bool is_bullet = (body->flags & PAWL_BODY_BULLET) != 0 && body->type == PAWL_BODY_DYNAMIC;
    return other->body != flight->body && !is_bullet && (other->flags & PAWL_SHAPE_SENSOR) == 0 &&
           pawl_can_collide(step, shapes.a, shapes.b);
}

/* A body that slides along a chain must not stop at each join: a segment can be hit only by what
 * starts in front of it, and gets much nearer or ends with its middle at it. */
static bool heads_for_chain(const pawl_hull *segment, const pawl_hull *own, pawl_vec2 travel,
                            fix16_t thickness) {
    const pawl_vertex *front = &segment->vertices[1];
    const int64_t height =
        pawl_along(front->normal, pawl_minus(pawl_hull_middle(own), front->point));
    const int64_t descent = -pawl_along(front->normal, travel);
    return height >= 0 && (descent > thickness / 4 || height - descent < thickness / 2);
}

/* Fills in all of the hit but its shapes. */
static bool sweep_pair(const pawl_step *step, const pawl_flight *flight, pawl_hit *hit) {
    const pawl_shape *other = &step->shapes[hit->shapes.b];
    const pawl_hull *own_local = &step->cache->local[hit->shapes.a];
    const pawl_hull *other_local = &step->cache->local[hit->shapes.b];
    const fix16_t thickness = step->bodies[flight->body].thickness;
    hit->other_way = way_of(step, other->body, flight->elapsed);
    const pawl_vec2 travel = pawl_minus(flight->way.travel, hit->other_way.travel);
    pawl_hull own;
    pawl_hull obstacle;
    pawl_hull_place(own_local, start_of(&flight->way), &own);
    pawl_hull_place(other_local, start_of(&hit->other_way), &obstacle);
    if ((other->flags & PAWL_SHAPE_CHAIN) != 0 &&
        !heads_for_chain(&obstacle, &own, travel, thickness)) {
        return false;
    }
    /* Where a contact holds the two, the solver has had its say, and they may rightly graze. */
    const pawl_gap gap = pawl_hull_gap(&obstacle, &own);
    if (gap.separation < -PAWL_MARGIN && (other->flags & PAWL_SHAPE_ONE_WAY) != 0) {
        return false;
    }
    hit->is_by_core = gap.separation < PAWL_MARGIN - PAWL_SLOP &&
                      (flight->leg == 0 || pawl_along(gap.normal, travel) > -PAWL_SLOP);
    pawl_hull core;
    if (hit->is_by_core) {
        const pawl_vec2 middle = pawl_hull_middle(own_local);
        pawl_hull_make(&core, &middle, 1, thickness / 4);
    }
    return pawl_hull_sweep(hit->is_by_core ? &core : own_local, &flight->way, other_local,
                           &hit->other_way, PAWL_ROTATION_ONE, &hit->impact) &&
           pawl_shape_faces(step->world, hit->shapes.b, &obstacle, hit->impact.normal) &&
           pawl_shape_faces(step->world, hit->shapes.a, &own, pawl_opposite(hit->impact.normal));
}

static bool is_earlier(const pawl_step *step, const pawl_hit *hit, const pawl_hit *best) {
    if (hit->impact.fraction != best->impact.fraction) {
        return hit->impact.fraction < best->impact.fraction;
    }
    return hit->shapes.a == best->shapes.a &&
           step->shapes[hit->shapes.b].generation < step->shapes[best->shapes.b].generation;
}

static void search_tree(const pawl_step *step, const pawl_flight *flight, uint32_t shape,
                        const pawl_tree *tree, const pawl_probe *probe, pawl_hit *best) {
    pawl_tree_walk walk;
    pawl_tree_begin(&walk, tree, probe);
    for (uint32_t other; pawl_tree_next(&walk, probe, &other);) {
        pawl_hit hit = {.shapes = {shape, other}};
        if (can_hit(step, flight, hit.shapes) && sweep_pair(step, flight, &hit) &&
            is_earlier(step, &hit, best)) {
            *best = hit;
        }
    }
}

bool pawl_find_hit(const pawl_step *step, const pawl_flight *flight, pawl_hit *hit) {
    const pawl_body *body = &step->bodies[flight->body];
    const pawl_cached_tree *trees = step->cache->trees;
    hit->impact.fraction = INT32_MAX;
    for (uint32_t i = body->first_shape; i != PAWL_NONE; i = step->shapes[i].next) {
        if ((step->shapes[i].flags & PAWL_SHAPE_SENSOR) != 0) {
            continue;
        }
        const pawl_bounds start =
            pawl_start_bounds(&step->cache->local[i], &flight->way, body->reach);
        const pawl_probe probe =
            pawl_probe_make(pawl_bounds_grow(start, PAWL_SLOP), flight->way.travel);
        search_tree(step, flight, i, &trees[0].tree, &probe, hit);
        if (flight->movers != NULL) {
            /* As the step found them: one that a bullet has woken still has no slot. */
            search_tree(step, flight, i, &trees[PAWL_STATUS_ASLEEP - PAWL_STATUS_STATIC].tree,
                        &probe, hit);
            search_tree(step, flight, i, flight->movers, &probe, hit);
        }
    }
    return hit->impact.fraction != INT32_MAX;
}
