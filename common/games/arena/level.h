/* The floor, its walls and its spawn points. A level follows from the setup, and is not state. */
#ifndef PAWL_GAMES_ARENA_LEVEL_H
#define PAWL_GAMES_ARENA_LEVEL_H

#include <pawl/game.h>
#include <pawl/math.h>

enum {
    ARENA_BORDER_COUNT = 4,
    ARENA_SHORT_RUN = PAWL_FIX(3) /* the least clear floor to the right of a spawn point */
};

/* All within `radius` of a segment: a bar, or a pillar if the ends are equal. */
typedef struct arena_wall {
    pawl_vec2 from;
    pawl_vec2 to;
    fix16_t radius;
} arena_wall;

typedef struct arena_spawn_point {
    pawl_vec2 position;
    fix16_t run_length; /* to the right; free of walls, and at first of objects and other points */
} arena_spawn_point;

/* A piece of floor around (0, 0). */
typedef struct arena_tile {
    pawl_vec2 half_size;
    const arena_wall *walls;
    const arena_spawn_point *spawn_points;
    uint32_t wall_count;
    uint32_t spawn_point_count;
} arena_tile;

/* A tile, repeated around (0, 0) until the slots and the objects have room. */
typedef struct arena_level {
    const arena_tile *tile;
    pawl_vec2 half_size;
    uint32_t columns;
    uint32_t rows;
    uint32_t wall_count;
    uint32_t spawn_point_count; /* at least one for each slot */
} arena_level;

arena_level pawl_arena_level(const pawl_setup *setup);
pawl_vec2 pawl_arena_tile_center(const arena_level *level, uint32_t index);
arena_wall pawl_arena_wall(const arena_level *level, uint32_t index);
arena_spawn_point pawl_arena_spawn_point(const arena_level *level, uint32_t index);

#endif
