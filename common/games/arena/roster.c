/* How fighters come and go: joining, dropping, resuming, leaving and respawning. */
#include "common/games/arena/rules.h"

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
                   arena_event(ARENA_EVENT_SPAWN, slot, fighter->life_count++, position, 0));
}

static void begin_life(arena_rules *rules, uint32_t slot, arena_fighter *fighter,
                       pawl_vec2 position) {
    fighter->status = ARENA_FIGHTER_ALIVE;
    fighter->health = (uint8_t)rules->setup->settings[ARENA_SETTING_HEALTH];
    fighter->reload_ns = 0;
    fighter->dash_cooldown_ns = 0;
    fighter->mend_ns = 0;
    if (fighter->is_away) {
        pawl_body_teleport(&rules->world, fighter->body, position, pawl_rotation_identity());
    } else {
        enter(rules, slot, fighter, position);
    }
}

void pawl_arena_line_up(arena_rules *rules) {
    for (uint32_t slot = 0; slot < rules->fighters->count; slot++) {
        const arena_fighter *fighter = arena_edit_fighter(rules->fighters, slot);
        if (fighter != NULL) {
            pawl_arena_remove_bullets_of(rules, slot);
            pawl_body_set_enabled(&rules->world, fighter->body, false);
        }
    }
    for (uint32_t slot = 0; slot < rules->fighters->count; slot++) {
        arena_fighter *fighter = arena_edit_fighter(rules->fighters, slot);
        if (fighter != NULL) {
            begin_life(rules, slot, fighter, pawl_arena_find_start(rules, slot));
        }
    }
}

void pawl_arena_respawn(arena_rules *rules, uint32_t slot) {
    begin_life(rules, slot, arena_edit_fighter(rules->fighters, slot),
               pawl_arena_find_refuge(rules));
}

static void join(arena_rules *rules, uint32_t slot, pawl_bytes data) {
    while (rules->fighters->count <= slot) {
        if (pawl_array_push(rules->fighters) == NULL) {
            return;
        }
    }
    arena_fighter *fighter = (arena_fighter *)rules->fighters->items + slot;
    *fighter = (arena_fighter){.body = pawl_arena_make_fighter_body(&rules->world, slot),
                               .color = pawl_arena_read_color(data)};
    begin_life(rules, slot, fighter, pawl_arena_find_start(rules, slot));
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
        enter(rules, slot, fighter,
              pawl_arena_is_occupied(rules, left_at) ? pawl_arena_find_refuge(rules) : left_at);
    }
    fighter->is_away = 0;
}

void pawl_arena_change_roster(arena_rules *rules, const pawl_roster_change *change) {
    arena_fighter *fighter = arena_edit_fighter(rules->fighters, change->slot);
    if (fighter == NULL) {
        if (change->kind == PAWL_ROSTER_JOIN) {
            join(rules, change->slot, change->data);
        }
    } else if (change->kind == PAWL_ROSTER_DROP) {
        drop(rules, fighter);
    } else if (change->kind == PAWL_ROSTER_RESUME) {
        resume(rules, change->slot, fighter);
    } else if (change->kind == PAWL_ROSTER_LEAVE) {
        leave(rules, change->slot, fighter);
    }
}
