/* A map of where a fighter can walk on a tile, for checking a level and for a bot's way. */
#ifndef PAWL_GAMES_ARENA_GRID_H
#define PAWL_GAMES_ARENA_GRID_H

#include "common/games/arena/level.h"
#include "common/games/arena/tuning.h"

enum {
    ARENA_CELLS_PER_METRE = 2,
    ARENA_MAX_CELLS =
        ARENA_MAX_WIDTH * ARENA_MAX_HEIGHT * ARENA_CELLS_PER_METRE * ARENA_CELLS_PER_METRE,

    /* A fighter fits between two neighbouring places that are so far from every wall. */
    ARENA_WALKING_ROOM = ARENA_FIGHTER_RADIUS + PAWL_RATIO(5, 100)
};

typedef struct arena_grid {
    pawl_vec2 half_size;
    int32_t columns;
    int32_t rows;
    uint16_t queue[ARENA_MAX_CELLS];
    uint8_t cells[ARENA_MAX_CELLS];
} arena_grid;

/* From a place to the wall's surface; negative inside it. */
fix16_t pawl_arena_wall_distance(const arena_wall *wall, pawl_vec2 place);

void pawl_arena_grid_build(arena_grid *grid, const arena_tile *tile);

/* Finds the shortest way to `goal` from everywhere. The next two calls read the result. */
void pawl_arena_grid_flood(arena_grid *grid, pawl_vec2 goal);
bool pawl_arena_grid_is_reached(const arena_grid *grid, pawl_vec2 place);

/* The centre of the cell after that of `place`, on the way to the goal. */
pawl_vec2 pawl_arena_grid_next(const arena_grid *grid, pawl_vec2 place);

#endif
