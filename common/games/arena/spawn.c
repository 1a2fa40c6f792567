/* Where a fighter enters the floor. Spawns are rare, so the level is loaded anew for each. */
#include "common/games/arena/rules.h"

enum {
    SPILL_PITCH = PAWL_RATIO(12, 10), /* between the places around a spawn point, for a crowd */
    SPILL_RINGS = 10
};

bool pawl_arena_is_occupied(const arena_rules *rules, pawl_vec2 position) {
    const pawl_geometry body = pawl_circle(ARENA_FIGHTER_RADIUS);
    const pawl_query_filter filter = arena_query(ARENA_LAYERS_SOLID);
    return pawl_world_overlap_shape(&rules->world, &body, arena_pose_at(position), &filter, NULL,
                                    0) != 0;
}

static bool has_clear_run(const arena_rules *rules, pawl_vec2 position) {
    const pawl_geometry run = pawl_capsule(pawl_vec2_make(0, 0), pawl_vec2_make(ARENA_SHORT_RUN, 0),
                                           ARENA_FIGHTER_RADIUS);
    const pawl_query_filter filter = arena_query(ARENA_LAYERS_SOLID);
    return pawl_world_overlap_shape(&rules->world, &run, arena_pose_at(position), &filter, NULL,
                                    0) == 0;
}

static bool is_free(const arena_rules *rules, pawl_vec2 position) {
    return !pawl_arena_is_occupied(rules, position);
}

static bool can_walk(const arena_rules *rules, pawl_vec2 from, pawl_vec2 move) {
    const pawl_geometry body = pawl_circle(ARENA_FIGHTER_RADIUS);
    const pawl_query_filter walls = arena_query(ARENA_LAYER_WALLS);
    pawl_cast_hit hit;
    return !pawl_world_cast_shape(&rules->world, &body, arena_pose_at(from), move, &walls, &hit);
}

/* Tries the spawn points from `first` on, and then places ever farther around them. Those are a
 * straight walk away, so never shut in. If none suits, it leaves `place` as it was. */
static bool find_place(const arena_rules *rules, const arena_level *level, uint32_t first,
                       bool (*suits)(const arena_rules *, pawl_vec2), pawl_vec2 *place) {
    static const pawl_vec2 ways[] = {{0, 1},  {0, -1},  {1, 1}, {1, -1},
                                     {-1, 1}, {-1, -1}, {1, 0}, {-1, 0}};
    for (int32_t ring = 0; ring <= SPILL_RINGS; ring++) {
        const uint32_t way_count = ring == 0 ? 1 : PAWL_COUNT(ways);
        for (uint32_t i = 0; i < level->spawn_point_count * way_count; i++) {
            const uint32_t index = (first + i / way_count) % level->spawn_point_count;
            const pawl_vec2 point = pawl_arena_spawn_point(level, index).position;
            const pawl_vec2 move = {ways[i % way_count].x * ring * SPILL_PITCH,
                                    ways[i % way_count].y * ring * SPILL_PITCH};
            if (suits(rules, pawl_vec2_add(point, move)) &&
                (ring == 0 || can_walk(rules, point, move))) {
                *place = pawl_vec2_add(point, move);
                return true;
            }
        }
    }
    return false;
}

pawl_vec2 pawl_arena_find_start(const arena_rules *rules, uint32_t slot) {
    arena_level level;
    pawl_arena_load_level(rules->setup, &level);
    pawl_vec2 place = pawl_arena_spawn_point(&level, slot % level.spawn_point_count).position;
    if (!find_place(rules, &level, slot, has_clear_run, &place)) {
        find_place(rules, &level, slot, is_free, &place);
    }
    return place;
}

static uint32_t list_positions(const arena_rules *rules, pawl_vec2 positions[PAWL_MAX_SLOTS]) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < rules->fighters->count; slot++) {
        const arena_fighter *fighter = arena_edit_fighter(rules->fighters, slot);
        if (arena_is_in_play(fighter)) {
            positions[count++] = pawl_body_position(&rules->world, fighter->body);
        }
    }
    return count;
}

static int64_t least_distance_squared(pawl_vec2 from, const pawl_vec2 *others, uint32_t count) {
    int64_t least = INT64_MAX;
    for (uint32_t i = 0; i < count; i++) {
        const pawl_vec2 offset = pawl_vec2_sub(others[i], from);
        const int64_t squared = pawl_vec2_dot_wide(offset, offset);
        least = squared < least ? squared : least;
    }
    return least;
}

pawl_vec2 pawl_arena_find_refuge(arena_rules *rules) {
    arena_level loaded;
    pawl_arena_load_level(rules->setup, &loaded);
    const arena_level *level = &loaded;
    pawl_vec2 enemies[PAWL_MAX_SLOTS];
    const uint32_t enemy_count = list_positions(rules, enemies);
    const uint32_t first = pawl_random_below(&rules->match->random, level->spawn_point_count);
    pawl_vec2 best = pawl_arena_spawn_point(level, first).position;
    int64_t best_distance = -1;
    for (uint32_t i = 0; i < level->spawn_point_count; i++) {
        const uint32_t index = (first + i) % level->spawn_point_count;
        const pawl_vec2 position = pawl_arena_spawn_point(level, index).position;
        const int64_t distance = least_distance_squared(position, enemies, enemy_count);
        if (distance > best_distance && is_free(rules, position)) {
            best = position;
            best_distance = distance;
        }
    }
    if (best_distance < 0) {
        find_place(rules, level, first, is_free, &best);
    }
    return best;
}
