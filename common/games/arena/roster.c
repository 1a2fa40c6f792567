/* How fighters come and go: joining, dropping, resuming, leaving and respawning. */
#include "common/games/arena/rules.h"

static bool is_occupied(const arena_rules *rules, pawl_vec2 position) {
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

/* The slot's own spawn point, or the next one if something has strayed into its way. */
static pawl_vec2 find_start(const arena_rules *rules, uint32_t slot) {
    const arena_level *level = &rules->level;
    for (uint32_t i = 0; i < level->spawn_point_count; i++) {
        const uint32_t index = (slot + i) % level->spawn_point_count;
        const pawl_vec2 position = pawl_arena_spawn_point(level, index).position;
        if (has_clear_run(rules, position)) {
            return position;
        }
    }
    return pawl_arena_spawn_point(level, slot).position;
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

/* The free spawn point whose nearest enemy is farthest. Chance picks among equals. */
static pawl_vec2 find_refuge(arena_rules *rules) {
    const arena_level *level = &rules->level;
    pawl_vec2 enemies[PAWL_MAX_SLOTS];
    const uint32_t enemy_count = list_positions(rules, enemies);
    const uint32_t first = pawl_random_below(&rules->match->random, level->spawn_point_count);
    pawl_vec2 best = pawl_arena_spawn_point(level, first).position;
    int64_t best_distance = -1;
    for (uint32_t i = 0; i < level->spawn_point_count; i++) {
        const uint32_t index = (first + i) % level->spawn_point_count;
        const pawl_vec2 position = pawl_arena_spawn_point(level, index).position;
        const int64_t distance = least_distance_squared(position, enemies, enemy_count);
        if (distance > best_distance && !is_occupied(rules, position)) {
            best = position;
            best_distance = distance;
        }
    }
    return best;
}

/* Puts a fighter on the floor, at rest and shielded. */
static void enter(arena_rules *rules, uint32_t slot, arena_fighter *fighter, pawl_vec2 position) {
    fighter->spawn_number = ++rules->match->spawn_count;
    fighter->shield_ns = ARENA_SHIELD_NS;
    fighter->dash_ns = 0;
    fighter->has_queued_shot = 0;
    pawl_body_teleport(&rules->world, fighter->body, position, pawl_rotation_identity());
    pawl_body_set_enabled(&rules->world, fighter->body, true);
    pawl_body_set_velocity(&rules->world, fighter->body, pawl_vec2_make(0, 0));
    pawl_step_emit(rules->context,
                   arena_event(ARENA_EVENT_SPAWN, slot, fighter->deaths, position, 0));
}

static void begin_life(arena_rules *rules, uint32_t slot, arena_fighter *fighter,
                       pawl_vec2 position) {
    fighter->status = ARENA_FIGHTER_ALIVE;
    fighter->health = (uint8_t)rules->setup->settings[ARENA_SETTING_HEALTH];
    fighter->reload_ns = 0;
    fighter->dash_cooldown_ns = 0;
    fighter->mend_ns = 0;
    enter(rules, slot, fighter, position);
}

void pawl_arena_respawn(arena_rules *rules, uint32_t slot) {
    begin_life(rules, slot, arena_edit_fighter(rules->fighters, slot), find_refuge(rules));
}

static void join(arena_rules *rules, uint32_t slot) {
    while (rules->fighters->count <= slot) {
        if (pawl_array_push(rules->fighters) == NULL) {
            return;
        }
    }
    arena_fighter *fighter = (arena_fighter *)rules->fighters->items + slot;
    *fighter = (arena_fighter){.body = pawl_arena_make_fighter_body(&rules->world, slot)};
    begin_life(rules, slot, fighter, find_start(rules, slot));
}

/* The bullets go too, or they would score for whoever takes the slot next. */
static void leave(arena_rules *rules, uint32_t slot, arena_fighter *fighter) {
    pawl_arena_remove_bullets_of(rules, slot);
    pawl_body_destroy(&rules->world, fighter->body);
    *fighter = (arena_fighter){0};
    pawl_array *fighters = rules->fighters;
    while (fighters->count > 0 && arena_edit_fighter(fighters, fighters->count - 1) == NULL) {
        pawl_array_remove(fighters, fighters->count - 1);
    }
}

/* A bad link should not cost points: the fighter leaves the floor until the player is back. */
static void drop(arena_rules *rules, arena_fighter *fighter) {
    fighter->is_away = 1;
    pawl_body_set_enabled(&rules->world, fighter->body, false);
}

static void resume(arena_rules *rules, uint32_t slot, arena_fighter *fighter) {
    if (fighter->status == ARENA_FIGHTER_ALIVE) {
        const pawl_vec2 left_at = pawl_body_position(&rules->world, fighter->body);
        enter(rules, slot, fighter, is_occupied(rules, left_at) ? find_refuge(rules) : left_at);
    }
    fighter->is_away = 0;
}

void pawl_arena_change_roster(arena_rules *rules, const pawl_roster_change *change) {
    arena_fighter *fighter = arena_edit_fighter(rules->fighters, change->slot);
    if (fighter == NULL) {
        if (change->kind == PAWL_ROSTER_JOIN) {
            join(rules, change->slot);
        }
    } else if (change->kind == PAWL_ROSTER_DROP) {
        drop(rules, fighter);
    } else if (change->kind == PAWL_ROSTER_RESUME) {
        resume(rules, change->slot, fighter);
    } else if (change->kind == PAWL_ROSTER_LEAVE) {
        leave(rules, change->slot, fighter);
    }
}
