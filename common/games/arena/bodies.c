/* What fighters, bullets and loose objects are made of. */
#include "common/games/arena/rules.h"

static pawl_body_def moving_body(arena_kind kind, uint32_t slot, pawl_vec2 position) {
    pawl_body_def def = pawl_body_default_def();
    def.type = PAWL_BODY_DYNAMIC;
    def.position = position;
    def.user_data = arena_tag(kind, slot);
    return def;
}

static pawl_shape_def material(uint32_t layer, fix16_t density) {
    pawl_shape_def def = pawl_shape_default_def();
    def.filter.category = layer;
    def.density = density;
    def.friction = 0;
    def.has_contact_events = layer == ARENA_LAYER_BULLETS;
    return def;
}

/* A fighter and their bullets share a negative group, and so pass through each other. */
static int32_t group_of(uint32_t slot) {
    return -1 - (int32_t)slot;
}

static pawl_body_id make(pawl_world *world, const pawl_body_def *def, const pawl_shape_def *shape,
                         pawl_geometry geometry) {
    const pawl_body_id nothing = {0, 0};
    pawl_body_id body = nothing;
    if (pawl_body_create(world, def, &body, NULL) != PAWL_OK) {
        return nothing;
    }
    if (pawl_shape_create(world, body, shape, &geometry, NULL, NULL) != PAWL_OK) {
        pawl_body_destroy(world, body);
        return nothing;
    }
    return body;
}

pawl_body_id pawl_arena_make_fighter_body(pawl_world *world, uint32_t slot) {
    pawl_body_def def = moving_body(ARENA_KIND_FIGHTER, slot, pawl_vec2_make(0, 0));
    def.has_fixed_rotation = true;
    def.is_enabled = false;
    pawl_shape_def shape = material(ARENA_LAYER_FIGHTERS, PAWL_FIX(25));
    shape.filter.group = group_of(slot);
    return make(world, &def, &shape, pawl_circle(ARENA_FIGHTER_RADIUS));
}

pawl_body_id pawl_arena_make_bullet_body(pawl_world *world, uint32_t slot, pawl_vec2 position,
                                         pawl_vec2 velocity) {
    pawl_body_def def = moving_body(ARENA_KIND_BULLET, slot, position);
    def.velocity = velocity;
    def.has_fixed_rotation = true;
    def.is_bullet = true;
    pawl_shape_def shape = material(ARENA_LAYER_BULLETS, PAWL_FIX(10));
    shape.restitution = PAWL_FIX_ONE;
    shape.filter.mask = ARENA_LAYERS_SOLID;
    shape.filter.group = group_of(slot);
    return make(world, &def, &shape, pawl_circle(ARENA_BULLET_RADIUS));
}

/* Damping stands in for the floor: a crate grinds to a halt, and a ball rolls on. */
pawl_body_id pawl_arena_make_object(pawl_world *world, arena_kind kind, pawl_vec2 position,
                                    fix16_t angle) {
    const bool is_crate = kind == ARENA_KIND_CRATE;
    pawl_body_def def = moving_body(kind, 0, position);
    def.angle = angle;
    def.linear_damping = is_crate ? PAWL_FIX(4) : PAWL_FIX(1);
    def.angular_damping = def.linear_damping;
    pawl_shape_def shape = material(ARENA_LAYER_OBJECTS, is_crate ? PAWL_FIX(10) : PAWL_FIX(7));
    shape.friction = PAWL_RATIO(4, 10);
    shape.restitution = is_crate ? PAWL_RATIO(1, 10) : PAWL_RATIO(7, 10);
    return make(world, &def, &shape,
                is_crate ? pawl_box(ARENA_OBJECT_RADIUS, ARENA_OBJECT_RADIUS)
                         : pawl_circle(ARENA_OBJECT_RADIUS));
}
