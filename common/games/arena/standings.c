/* Who is there and who is ahead, for the rules and the drawing alike. */
#include "common/games/arena/state.h"

arena_headcount pawl_arena_count_heads(const pawl_state *state) {
    arena_headcount heads = {0, 0};
    for (uint32_t slot = 0; slot < arena_slot_end(state); slot++) {
        const arena_fighter *fighter = arena_find_fighter(state, slot);
        if (fighter != NULL && !fighter->is_away) {
            heads.present++;
            heads.ready += fighter->is_ready != 0;
        }
    }
    return heads;
}

bool pawl_arena_leads_round(const arena_fighter *a, const arena_fighter *b) {
    return a->kills != b->kills ? a->kills > b->kills : a->deaths < b->deaths;
}

bool pawl_arena_leads_match(const arena_fighter *a, const arena_fighter *b) {
    if (a->wins != b->wins) {
        return a->wins > b->wins;
    }
    if (a->total_kills != b->total_kills) {
        return a->total_kills > b->total_kills;
    }
    return a->is_away != b->is_away ? b->is_away : a->total_deaths < b->total_deaths;
}

uint32_t pawl_arena_rank(const pawl_state *state, arena_order *is_ahead,
                         uint32_t slots[PAWL_MAX_SLOTS]) {
    const arena_fighter *fighters = state->arrays[ARENA_ARRAY_FIGHTERS].items;
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < arena_slot_end(state); slot++) {
        if (arena_find_fighter(state, slot) == NULL) {
            continue;
        }
        uint32_t place = count++;
        for (; place > 0 && is_ahead(&fighters[slot], &fighters[slots[place - 1]]); place--) {
            slots[place] = slots[place - 1];
        }
        slots[place] = slot;
    }
    return count;
}

/* A player who is left alone is never slowed. */
bool pawl_arena_is_slow(const pawl_state *state) {
    return arena_match_of(state)->phase == ARENA_PHASE_FINALE &&
           pawl_arena_count_heads(state).present > 1;
}
