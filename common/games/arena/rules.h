/* What the files of arena's rules share. Only they change the state. */
#ifndef PAWL_GAMES_ARENA_RULES_H
#define PAWL_GAMES_ARENA_RULES_H

#include "common/games/arena/level.h"
#include "common/games/arena/state.h"

/* A state that is being changed, with all that the rules need beside it. */
typedef struct arena_rules {
    arena_match *match;
    pawl_array *fighters;
    pawl_array *bullets;
    pawl_world world;
    arena_level level;
    const pawl_setup *setup;
    pawl_step_context *context; /* NULL before the first tick */
} arena_rules;

static inline uint32_t arena_count_down(uint32_t timer_ns, uint32_t slice_ns) {
    return timer_ns > slice_ns ? timer_ns - slice_ns : 0;
}

/* An event whose cause is a slot's shot, dash or life with this number. */
static inline pawl_event arena_event(arena_event_type type, uint32_t slot, uint32_t number,
                                     pawl_vec2 place, fix16_t angle) {
    return (pawl_event){(uint64_t)slot << 48 | number, type, slot, {place.x, place.y, angle, 0}};
}

/* ---- rules.c: entries of the game's table ---- */

pawl_result pawl_arena_init(pawl_state *state, const pawl_setup *setup, pawl_error *error);
void pawl_arena_step(pawl_state *state, const pawl_record *record, pawl_step_context *context);

/* ---- bodies.c: each gives the id of nothing if the world is full ---- */

pawl_body_id pawl_arena_make_fighter_body(pawl_world *world, uint32_t slot);
pawl_body_id pawl_arena_make_bullet_body(pawl_world *world, uint32_t slot, pawl_vec2 position,
                                         pawl_vec2 velocity);
pawl_body_id pawl_arena_make_object(pawl_world *world, arena_kind kind, pawl_vec2 position,
                                    fix16_t angle);

/* ---- floor.c ---- */

/* Puts the level's walls and the loose objects into an empty world. */
pawl_result pawl_arena_build_floor(arena_rules *rules, pawl_error *error);

/* ---- roster.c ---- */

void pawl_arena_change_roster(arena_rules *rules, const pawl_roster_change *change);

/* Brings back a fighter who is down, as far from the others as can be. */
void pawl_arena_respawn(arena_rules *rules, uint32_t slot);

/* ---- fighter.c: the slot must have a fighter ---- */

/* Takes the aim and the presses, once in a tick. */
void pawl_arena_take_input(arena_rules *rules, uint32_t slot, const pawl_input *input);

/* Runs the timers, moves and fires, once in each slice of a tick. */
void pawl_arena_run_fighter(arena_rules *rules, uint32_t slot, const pawl_input *input,
                            uint32_t slice_ns);

/* ---- bullet.c ---- */

void pawl_arena_fire(arena_rules *rules, uint32_t slot);

/* Turns the contacts of the world's last step into hits and ricochets, and ages the bullets. */
void pawl_arena_run_bullets(arena_rules *rules, uint32_t slice_ns);

void pawl_arena_remove_bullets_of(arena_rules *rules, uint32_t slot);

#endif
