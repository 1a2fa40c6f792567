/* Checks a snapshot from outside. The timers and counters that it passes over are safe at any
 * value. */
#include "common/games/arena/state.h"

#include <pawl/text.h>

#include <string.h>

static bool has_tag(const pawl_world *world, pawl_body_id body, uint32_t tag) {
    return pawl_body_exists(world, body) && pawl_body_user_data(world, body) == tag;
}

/* Text is plain, and ends in zeros, if reading it leaves it as it is. */
static bool is_plain(const char *text, size_t capacity) {
    const char *end = memchr(text, 0, capacity);
    pawl_text reader = {.line = {(const uint8_t *)text, end != NULL ? (size_t)(end - text) : 0}};
    char copy[ARENA_NOTICE_BYTES + PAWL_NAME_BYTES];
    pawl_text_rest(&reader, copy, capacity);
    return memcmp(copy, text, capacity) == 0;
}

/* Each of these returns what is wrong, or NULL. */
static const char *check_match(const arena_match *match) {
    if (match->phase > ARENA_PHASE_RESULT ||
        (match->is_decided && match->phase < ARENA_PHASE_FINALE)) {
        return "an impossible phase";
    }
    if (match->phase_ns > (uint64_t)ARENA_MAX_PHASE_SECONDS * PAWL_SECOND_NS) {
        return "too long to wait";
    }
    if (match->winner_slot >= PAWL_MAX_SLOTS && match->winner_slot != PAWL_NO_SLOT) {
        return "a winner in no slot";
    }
    if (!is_plain(match->winner_name, sizeof match->winner_name) ||
        !is_plain(match->notice, sizeof match->notice)) {
        return "text that is not plain";
    }
    return NULL;
}

static const char *check_seat(const arena_fighter *fighter, const pawl_player *player) {
    if ((fighter == NULL) != (player->status == PAWL_PLAYER_ABSENT)) {
        return "a fighter without a player, or the reverse";
    }
    if (fighter != NULL && fighter->is_away != (player->status == PAWL_PLAYER_DROPPED)) {
        return "a fighter and a player who disagree about the link";
    }
    return NULL;
}

static const char *check_fighter(const pawl_world *world, const pawl_setup *setup, uint32_t slot,
                                 const arena_fighter *fighter) {
    if (fighter->status > ARENA_FIGHTER_DOWN) {
        return "an unknown status";
    }
    if (fighter->health > setup->settings[ARENA_SETTING_HEALTH] ||
        (fighter->health == 0) != (fighter->status == ARENA_FIGHTER_DOWN)) {
        return "impossible health";
    }
    if (fighter->reload_ns > ARENA_RELOAD_NS || fighter->reload_ns < -ARENA_RELOAD_NS) {
        return "an impossible reload time";
    }
    if (!has_tag(world, fighter->body, arena_tag(ARENA_KIND_FIGHTER, slot))) {
        return "a body that is missing or not its own";
    }
    return NULL;
}

static const char *check_bullet(const pawl_state *state, const pawl_world *world,
                                const arena_bullet *bullet) {
    if (arena_find_fighter(state, bullet->slot) == NULL) {
        return "no fighter who fired it";
    }
    if (bullet->life_ns > ARENA_BULLET_LIFE_NS) {
        return "too long to live";
    }
    if (!has_tag(world, bullet->body, arena_tag(ARENA_KIND_BULLET, bullet->slot))) {
        return "a body that is missing or not its own";
    }
    return NULL;
}

pawl_result pawl_arena_check(const pawl_state *state, const pawl_setup *setup, pawl_error *error) {
    const pawl_world world = pawl_world_open_const(state);
    const pawl_result result = pawl_world_check(&world, error);
    if (result != PAWL_OK) {
        return result;
    }
    const char *match_fault = check_match(arena_match_of(state));
    if (match_fault != NULL) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED, "match has %s", match_fault);
    }
    for (uint32_t slot = 0; slot < setup->slot_count; slot++) {
        const arena_fighter *fighter = arena_find_fighter(state, slot);
        const char *fault = check_seat(fighter, pawl_state_player(state, slot));
        if (fault == NULL && fighter != NULL) {
            fault = check_fighter(&world, setup, slot, fighter);
        }
        if (fault != NULL) {
            return pawl_fail(error, PAWL_ERROR_MALFORMED, "fighters[%u] has %s", slot, fault);
        }
    }
    uint32_t bullet_count = 0;
    const arena_bullet *bullets = arena_bullets(state, &bullet_count);
    for (uint32_t i = 0; i < bullet_count; i++) {
        const char *fault = check_bullet(state, &world, &bullets[i]);
        if (fault != NULL) {
            return pawl_fail(error, PAWL_ERROR_MALFORMED, "bullets[%u] has %s", i, fault);
        }
    }
    return PAWL_OK;
}
