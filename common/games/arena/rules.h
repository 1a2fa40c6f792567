/* What the files of arena's rules share. Only they change the state. */
#ifndef PAWL_GAMES_ARENA_RULES_H
#define PAWL_GAMES_ARENA_RULES_H

#include "common/games/arena/level.h"
#include "common/games/arena/state.h"

/* A state that is being changed, with all that the rules need beside it. */
typedef struct arena_rules {
    const pawl_state *state;
    arena_match *match;
    pawl_array *fighters;
    pawl_array *bullets;
    pawl_world world;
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

/* ---- phases.c ---- */

void pawl_arena_open_lobby(arena_rules *rules);

/* Ends the lobby without waiting for anybody to be ready. */
void pawl_arena_start_countdown(arena_rules *rules);

/* Runs the phase's clock, and goes on to the next phase when it is time. */
void pawl_arena_run_phase(arena_rules *rules, uint32_t slice_ns);

/* Counts a kill, which may win the round. */
void pawl_arena_score_kill(arena_rules *rules, uint32_t slot);

/* ---- commands.c ---- */

pawl_result pawl_arena_parse_command(const char *text, uint8_t *bytes, uint32_t *size,
                                     pawl_error *error);
void pawl_arena_take_commands(arena_rules *rules, const pawl_record *record);

/* A fighter's `color` from the data of a join. */
uint32_t pawl_arena_read_color(pawl_bytes data);

/* ---- spawn.c ---- */

/* Whether a fighter there would overlap something. */
bool pawl_arena_is_occupied(const arena_rules *rules, pawl_vec2 position);

/* A place with clear floor to the right: the slot's own spawn point if it can be. */
pawl_vec2 pawl_arena_find_start(const arena_rules *rules, uint32_t slot);

/* The free spawn point whose nearest enemy is farthest. Chance picks among equals. */
pawl_vec2 pawl_arena_find_refuge(arena_rules *rules);

/* ---- roster.c ---- */

/* Gives everybody a new life at their start. */
void pawl_arena_line_up(arena_rules *rules);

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
