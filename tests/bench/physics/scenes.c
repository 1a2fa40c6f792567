/* Lays out the pyramid, the piles and the gas. */
#include "tests/bench/physics/scenes.h"

#include <stdlib.h>

enum {
    WALL_COUNT = 4,
    SEED = 1,
    HALF_METRE = PAWL_FIX(1) / 2,
    PILE_PITCH = PAWL_FIX(9) / 8, /* leaves room for the jitter */
    PILE_JITTER = PAWL_FIX(1) / 20,
    GAS_SIDE = PAWL_FIX(100),
    GAS_SPEED_M_S = 10
};

static peer_body *add_body(scene *built, pawl_geometry shape, fix16_t x, fix16_t y) {
    peer_body *body = &built->data.bodies[built->data.body_count++];
    *body = (peer_body){
        .shapes = {shape}, .shape_count = 1, .position = {x, y}, .density = PAWL_FIX(1)};
    return body;
}

/* Each wall is a box 1 m thick, just outside the room. */
static void add_floor(scene *built, fix16_t half_width, fix16_t height) {
    built->inside = (pawl_bounds){{-half_width, 0}, {half_width, height}};
    add_body(built, pawl_box(half_width + PAWL_FIX(1), HALF_METRE), 0, -HALF_METRE)->is_static =
        true;
}

static void add_bin(scene *built, fix16_t half_width, fix16_t height) {
    add_floor(built, half_width, height);
    pawl_geometry side = pawl_box(HALF_METRE, height / 2);
    add_body(built, side, -half_width - HALF_METRE, height / 2)->is_static = true;
    add_body(built, side, half_width + HALF_METRE, height / 2)->is_static = true;
}

static void build_pyramid(scene *built) {
    int32_t base = (int32_t)built->plan->columns;
    add_floor(built, base * PAWL_FIX(2), base * PAWL_FIX(2));
    for (int32_t row = 0; row < base; row++) {
        for (int32_t column = 0; column < base - row; column++) {
            add_body(built, pawl_box(HALF_METRE, HALF_METRE),
                     (2 * column + row + 1 - base) * HALF_METRE, (2 * row + 1) * HALF_METRE);
        }
    }
}

static pawl_vec2 grid_place(const scene *built, uint32_t index, fix16_t pitch) {
    int32_t column = (int32_t)(index % built->plan->columns);
    int32_t row = (int32_t)(index / built->plan->columns);
    return (pawl_vec2){built->inside.low.x + column * pitch + pitch / 2, row * pitch + pitch / 2};
}

static void build_pile(scene *built, pawl_random *random) {
    const scene_plan *plan = built->plan;
    int32_t rows = (int32_t)(plan->moving_bodies / plan->columns);
    add_bin(built, (int32_t)plan->columns * PILE_PITCH / 2, 2 * rows * PILE_PITCH);
    for (uint32_t i = 0; i < plan->moving_bodies; i++) {
        pawl_vec2 place = grid_place(built, i, PILE_PITCH);
        place.x += pawl_random_between(random, -PILE_JITTER, PILE_JITTER);
        bool is_circle = pawl_random_below(random, 2) == 0;
        add_body(built, is_circle ? pawl_circle(HALF_METRE) : pawl_box(HALF_METRE, HALF_METRE),
                 place.x, place.y + PAWL_FIX(1));
    }
}

static void build_gas(scene *built, pawl_random *random) {
    built->data.gravity_y = 0;
    built->data.friction = 0;
    built->data.restitution = PAWL_FIX(1);
    add_bin(built, GAS_SIDE / 2, GAS_SIDE);
    add_body(built, built->data.bodies[0].shapes[0], 0, GAS_SIDE + HALF_METRE)->is_static = true;
    for (uint32_t i = 0; i < built->plan->moving_bodies; i++) {
        pawl_vec2 place = grid_place(built, i, GAS_SIDE / (int32_t)built->plan->columns);
        pawl_vec2 heading = pawl_random_direction(random);
        add_body(built, pawl_circle(HALF_METRE / 2), place.x, place.y)->velocity =
            (pawl_vec2){heading.x * GAS_SPEED_M_S, heading.y * GAS_SPEED_M_S};
    }
}

bool scene_create(const scene_plan *plan, scene *built) {
    *built = (scene){.plan = plan,
                     .data = {.bodies = calloc(plan->moving_bodies + WALL_COUNT, sizeof(peer_body)),
                              .gravity_y = -PAWL_FIX(10),
                              .friction = PAWL_FIX(6) / 10}};
    if (!built->data.bodies) {
        return false;
    }
    pawl_random random = pawl_random_seed(SEED, 0);
    switch (plan->kind) {
    case SCENE_PYRAMID:
        build_pyramid(built);
        break;
    case SCENE_PILE:
        build_pile(built, &random);
        break;
    case SCENE_GAS:
        build_gas(built, &random);
        break;
    }
    return true;
}

void scene_destroy(scene *built) {
    free(built->data.bodies);
}
