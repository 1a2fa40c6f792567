/* Builds the level in the physics world, and scatters the loose objects over it. */
#include "common/games/arena/rules.h"

enum {
    BORDER_HALF_THICKNESS = PAWL_FIX(2), /* so thick that no crowd squeezes anything through */
    OBJECT_REACH = PAWL_RATIO(64, 100),  /* from a crate's centre to its corner */
    OBJECT_PITCH = 2 * OBJECT_REACH + PAWL_RATIO(2, 100), /* of the grid that objects start on */
    FLOOR_PER_OBJECT = 10, /* square metres at least, so that a small level is not choked */
    CRATES_PER_BALL = 2
};

static pawl_geometry border_geometry(const arena_level *level, uint32_t side) {
    const fix16_t x = level->half_size.x + BORDER_HALF_THICKNESS;
    const fix16_t y = level->half_size.y + BORDER_HALF_THICKNESS;
    const int32_t sign = side % 2 == 0 ? 1 : -1;
    if (side < 2) {
        return pawl_geometry_place(pawl_box(BORDER_HALF_THICKNESS, y), pawl_vec2_make(sign * x, 0),
                                   0);
    }
    return pawl_geometry_place(pawl_box(x, BORDER_HALF_THICKNESS), pawl_vec2_make(0, sign * y), 0);
}

static pawl_geometry wall_geometry(arena_wall wall) {
    if (pawl_vec2_equal(wall.from, wall.to)) {
        return pawl_geometry_place(pawl_circle(wall.radius), wall.from, 0);
    }
    return pawl_capsule(wall.from, wall.to, wall.radius);
}

static pawl_result build_walls(arena_rules *rules, const arena_level *level, pawl_error *error) {
    pawl_body_def def = pawl_body_default_def();
    def.user_data = arena_tag(ARENA_KIND_WALL, 0);
    pawl_shape_def shape = pawl_shape_default_def();
    shape.filter.category = ARENA_LAYER_WALLS;
    shape.has_contact_events = false;

    pawl_body_id body = {0, 0};
    pawl_result result = pawl_body_create(&rules->world, &def, &body, error);
    for (uint32_t i = 0; result == PAWL_OK && i < ARENA_BORDER_COUNT + level->wall_count; i++) {
        const pawl_geometry geometry =
            i < ARENA_BORDER_COUNT ? border_geometry(level, i)
                                   : wall_geometry(pawl_arena_wall(level, i - ARENA_BORDER_COUNT));
        result = pawl_shape_create(&rules->world, body, &shape, &geometry, NULL, error);
    }
    return result;
}

/* Whether an object at this place in a tile would be in the way of somebody who has just joined. */
static bool blocks_a_run(const arena_tile *tile, pawl_vec2 place) {
    const fix16_t margin = ARENA_FIGHTER_RADIUS + OBJECT_REACH;
    for (uint32_t i = 0; i < tile->spawn_point_count; i++) {
        const arena_spawn_point *point = &tile->spawn_points[i];
        const pawl_vec2 offset = pawl_vec2_sub(place, point->position);
        if (pawl_fix_abs(offset.y) < margin && offset.x > -margin &&
            offset.x < point->run_length + margin) {
            return true;
        }
    }
    return false;
}

/* Takes the first free cell of the tile's grid, from a random one on. */
static bool find_object_place(arena_rules *rules, const arena_level *level, uint32_t tile_index,
                              pawl_vec2 *place) {
    const arena_tile *tile = &level->tile;
    const pawl_vec2 center = pawl_arena_tile_center(level, tile_index);
    const pawl_geometry room = pawl_circle(OBJECT_REACH);
    const int32_t columns = 2 * tile->half_size.x / OBJECT_PITCH;
    const int32_t rows = 2 * tile->half_size.y / OBJECT_PITCH;
    const int32_t first = pawl_random_between(&rules->match->random, 0, columns * rows - 1);
    for (int32_t i = 0; i < columns * rows; i++) {
        const int32_t cell = (first + i) % (columns * rows);
        const pawl_vec2 local = {(2 * (cell % columns) + 1 - columns) * (OBJECT_PITCH / 2),
                                 (2 * (cell / columns) + 1 - rows) * (OBJECT_PITCH / 2)};
        *place = pawl_vec2_add(center, local);
        if (!blocks_a_run(tile, local) &&
            pawl_world_overlap_shape(&rules->world, &room, arena_pose_at(*place), NULL, NULL, 0) ==
                0) {
            return true;
        }
    }
    return false;
}

static bool add_object(arena_rules *rules, const arena_level *level, uint32_t index) {
    const uint32_t tile_count = level->columns * level->rows;
    pawl_vec2 place;
    if (!find_object_place(rules, level, index % tile_count, &place)) {
        return false;
    }
    const bool is_ball = index / tile_count % (CRATES_PER_BALL + 1) == 0;
    const fix16_t angle = pawl_random_between(&rules->match->random, -PAWL_PI, PAWL_PI);
    const pawl_body_id body = pawl_arena_make_object(
        &rules->world, is_ball ? ARENA_KIND_BALL : ARENA_KIND_CRATE, place, angle);
    return pawl_body_exists(&rules->world, body);
}

pawl_result pawl_arena_build_floor(arena_rules *rules, pawl_error *error) {
    arena_level level;
    pawl_arena_load_level(rules->setup, &level);
    const pawl_result result = build_walls(rules, &level, error);
    const int64_t area =
        (int64_t)pawl_fix_to_int(2 * level.half_size.x) * pawl_fix_to_int(2 * level.half_size.y);
    const int64_t wanted = rules->setup->settings[ARENA_SETTING_OBJECTS];
    uint32_t count = 0;
    while (result == PAWL_OK && count < wanted && count < area / FLOOR_PER_OBJECT &&
           add_object(rules, &level, count)) {
        count++;
    }
    return result;
}
