/* What the files of arena's bot share. It only reads the state, and plays through the controls. */
#ifndef PAWL_GAMES_ARENA_BOT_H
#define PAWL_GAMES_ARENA_BOT_H

#include "common/games/arena/grid.h"
#include "common/games/arena/state.h"

/* The bot decides about ten times a second, and its counters count those decisions. */
typedef struct arena_bot_memory {
    uint64_t decided_ns;
    uint64_t pause_ns; /* until the next decision; 0 before the first */
    pawl_random random;
    fix16_t range;     /* that it likes to fight at */
    fix16_t aim_error; /* at most, in radians */
    uint32_t target_slot;
    uint32_t strafe_count;
    int32_t strafe_side; /* 1 or -1 */
    pawl_vec2 waypoint;
    uint32_t waypoint_count; /* 0 without a waypoint */
    pawl_vec2 anchor;        /* where it last was seen to make headway */
    uint32_t anchor_count;
    uint32_t seen_respawn_ns;
    arena_grid map; /* of a level file; it has no columns for the built-in level */
} arena_bot_memory;

/* One decision's view of the match. */
typedef struct arena_bot {
    const pawl_state *state;
    pawl_world world;
    arena_bot_memory *memory;
    const arena_fighter *self;
    pawl_vec2 position;
    uint32_t slot;
} arena_bot;

/* ---- bot.c: the entry of the game's table ---- */

void pawl_arena_bot(const pawl_state *state, const pawl_bot_context *context);

/* ---- bot_route.c ---- */

/* Whether no wall is between two points. */
bool pawl_arena_bot_sees(const arena_bot *bot, pawl_vec2 from, pawl_vec2 to);

/* The way to a waypoint in the general direction of a place, which it keeps to for a while. */
pawl_vec2 pawl_arena_bot_head_for(const arena_bot *bot, pawl_vec2 goal);

/* The way to go to reach a place that is out of sight: by the map, if that has one. */
pawl_vec2 pawl_arena_bot_route(const arena_bot *bot, pawl_vec2 goal);

/* Turns a wish into one of the eight ways that keys can give, with each part -1, 0 or 1. It avoids
 * walls, and breaks out when the bot has made no headway. */
pawl_vec2 pawl_arena_bot_steer(const arena_bot *bot, pawl_vec2 wish);

#endif
