/* A bullet's life: the shot, its ricochets, and the hit that may score. */
#include "common/games/arena/rules.h"

/* One contact, as the bullet sees it. */
typedef struct impact {
    uint32_t index; /* of the bullet */
    pawl_body_id target;
    pawl_vec2 point;
    pawl_vec2 normal; /* out of the target */
} impact;

static arena_bullet *bullet_at(const arena_rules *rules, uint32_t index) {
    return (arena_bullet *)rules->bullets->items + index;
}

static void remove_bullet(arena_rules *rules, uint32_t index) {
    pawl_body_destroy(&rules->world, bullet_at(rules, index)->body);
    pawl_array_remove(rules->bullets, index);
}

/* It starts at the fighter's centre: a muzzle could be inside a wall, or beyond it. */
void pawl_arena_fire(arena_rules *rules, uint32_t slot) {
    arena_fighter *fighter = arena_edit_fighter(rules->fighters, slot);
    arena_bullet *bullet = pawl_array_push(rules->bullets);
    if (bullet == NULL) {
        return;
    }
    const pawl_vec2 position = pawl_body_position(&rules->world, fighter->body);
    const pawl_vec2 velocity =
        pawl_vec2_scale(pawl_vec2_from_angle(fighter->aim), ARENA_BULLET_SPEED);
    bullet->body = pawl_arena_make_bullet_body(&rules->world, slot, position, velocity);
    bullet->shot_number = ++fighter->shot_count;
    bullet->life_ns = ARENA_BULLET_LIFE_NS;
    bullet->slot = (uint16_t)slot;
    pawl_step_emit(rules->context, arena_event(ARENA_EVENT_SHOT, slot, bullet->shot_number,
                                               position, fighter->aim));
}

static void take_down(arena_rules *rules, arena_fighter *victim, uint32_t killer_slot) {
    victim->status = ARENA_FIGHTER_DOWN;
    victim->deaths++;
    victim->respawn_ns = ARENA_RESPAWN_NS;
    pawl_body_set_enabled(&rules->world, victim->body, false);
    pawl_arena_score_kill(rules, killer_slot);
}

static void hit(arena_rules *rules, const impact *contact, uint32_t victim_slot) {
    const arena_bullet bullet = *bullet_at(rules, contact->index);
    remove_bullet(rules, contact->index);

    const pawl_vec2 push = pawl_vec2_negate(contact->normal);
    pawl_event event = arena_event(ARENA_EVENT_HIT, bullet.slot, bullet.shot_number, contact->point,
                                   pawl_atan2(push.y, push.x));
    event.values[ARENA_VALUE_VICTIM] = (int32_t)victim_slot;
    pawl_step_emit(rules->context, event);

    arena_fighter *victim = arena_edit_fighter(rules->fighters, victim_slot);
    victim->health--;
    victim->mend_ns = ARENA_MEND_NS;
    if (victim->health == 0) {
        take_down(rules, victim, bullet.slot);
        event.type = ARENA_EVENT_KILL;
        pawl_step_emit(rules->context, event);
    }
}

/* The physics has turned the bullet. What it lost to a loose object, it gets back here. */
static void ricochet(arena_rules *rules, const impact *contact) {
    arena_bullet *bullet = bullet_at(rules, contact->index);
    pawl_event event =
        arena_event(ARENA_EVENT_RICOCHET, bullet->slot, bullet->shot_number, contact->point,
                    pawl_atan2(contact->normal.y, contact->normal.x));
    event.key |= (uint64_t)bullet->ricochet_count << 32;
    pawl_step_emit(rules->context, event);

    if (bullet->ricochet_count >= rules->setup->settings[ARENA_SETTING_RICOCHETS]) {
        remove_bullet(rules, contact->index);
        return;
    }
    bullet->ricochet_count++;
    const pawl_vec2 velocity = pawl_body_velocity(&rules->world, bullet->body);
    pawl_body_set_velocity(&rules->world, bullet->body,
                           pawl_vec2_with_length(velocity, ARENA_BULLET_SPEED));
}

/* False if the bullet is gone, as after an earlier contact in the same step. */
static bool read_impact(const arena_rules *rules, const pawl_contact_event *event,
                        impact *contact) {
    const bool is_a =
        arena_tag_kind(pawl_body_user_data(&rules->world, event->body_a)) == ARENA_KIND_BULLET;
    const pawl_body_id body = is_a ? event->body_a : event->body_b;
    contact->target = is_a ? event->body_b : event->body_a;
    contact->point = event->point;
    contact->normal = is_a ? pawl_vec2_negate(event->normal) : event->normal;
    for (contact->index = 0; contact->index < rules->bullets->count; contact->index++) {
        if (pawl_body_id_equal(bullet_at(rules, contact->index)->body, body)) {
            return true;
        }
    }
    return false;
}

static void resolve_impact(arena_rules *rules, const impact *contact) {
    const uint32_t tag = pawl_body_user_data(&rules->world, contact->target);
    const uint32_t phase = rules->match->phase;
    const bool can_hurt = phase == ARENA_PHASE_LOBBY || phase == ARENA_PHASE_ROUND;
    if (can_hurt && arena_tag_kind(tag) == ARENA_KIND_FIGHTER) {
        const arena_fighter *victim = arena_edit_fighter(rules->fighters, arena_tag_slot(tag));
        if (arena_is_in_play(victim) && victim->shield_ns == 0) {
            hit(rules, contact, arena_tag_slot(tag));
            return;
        }
    }
    ricochet(rules, contact);
}

void pawl_arena_run_bullets(arena_rules *rules, uint32_t slice_ns) {
    const pawl_world_events events = pawl_world_get_events(&rules->world);
    for (uint32_t i = 0; i < events.contact_begin_count; i++) {
        impact contact;
        if (read_impact(rules, &events.contact_begins[i], &contact)) {
            resolve_impact(rules, &contact);
        }
    }
    for (uint32_t i = rules->bullets->count; i-- > 0;) {
        arena_bullet *bullet = bullet_at(rules, i);
        bullet->life_ns = arena_count_down(bullet->life_ns, slice_ns);
        if (bullet->life_ns == 0) {
            remove_bullet(rules, i);
        }
    }
}

void pawl_arena_remove_bullets_of(arena_rules *rules, uint32_t slot) {
    for (uint32_t i = rules->bullets->count; i-- > 0;) {
        if (bullet_at(rules, i)->slot == slot) {
            remove_bullet(rules, i);
        }
    }
}
