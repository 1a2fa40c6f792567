/* The built-in level, and how a match's level is laid out. */
#include "common/games/arena/level.h"

#include "common/games/arena/arena.h"

#include <string.h>

enum {
    OBJECTS_PER_TILE = 128 /* about half of the places that a tile has for them */
};

/* The tables are in decimetres. */
/* clang-format off */
#define DM(length) PAWL_RATIO(length, 10)
#define BAR(x0, y0, x1, y1) {{DM(x0), DM(y0)}, {DM(x1), DM(y1)}, DM(4)}
#define FOUR_BARS(x0, y0, x1, y1)                                                                  \
    BAR(x0, y0, x1, y1), BAR(-(x0), y0, -(x1), y1),                                                \
    BAR(x0, -(y0), x1, -(y1)), BAR(-(x0), -(y0), -(x1), -(y1))
#define PILLAR(x, y, radius) {{DM(x), DM(y)}, {DM(x), DM(y)}, DM(radius)}
#define SPAWN(x, y, run) {{DM(x), DM(y)}, DM(run)}

static const arena_wall walls[] = {
    PILLAR(0, 0, 16), PILLAR(-170, 0, 10), PILLAR(170, 0, 10),
    BAR(-90, -18, -90, 18), BAR(90, -18, 90, 18),
    BAR(-24, 68, 24, 68), BAR(-24, -68, 24, -68),
    FOUR_BARS(60, 100, 90, 70),
    FOUR_BARS(150, 66, 150, 98),
    FOUR_BARS(150, 98, 186, 98),
};

/* The first four each have a lane across the whole tile. */
static const arena_spawn_point spawn_points[] = {
    SPAWN(-215, 40, 440), SPAWN(-215, -40, 440), SPAWN(-215, 124, 440), SPAWN(-215, -124, 440),
    SPAWN(195, 72, 30), SPAWN(195, -72, 30), SPAWN(-20, 95, 30), SPAWN(-20, -95, 30),
    SPAWN(115, 0, 30), SPAWN(-140, 0, 30), SPAWN(102, 92, 30), SPAWN(102, -92, 30),
    SPAWN(-134, 80, 30), SPAWN(-134, -80, 30), SPAWN(35, 0, 30), SPAWN(198, 0, 30),
};
/* clang-format on */

static uint32_t divide_up(uint32_t above, uint32_t below) {
    return (above + below - 1) / below;
}

static void use_built_in(const pawl_setup *setup, arena_level *level) {
    arena_tile *tile = &level->tile;
    tile->half_size = pawl_vec2_make(DM(240), DM(140));
    tile->wall_count = PAWL_COUNT(walls);
    tile->spawn_point_count = PAWL_COUNT(spawn_points);
    memcpy(tile->walls, walls, sizeof walls);
    memcpy(tile->spawn_points, spawn_points, sizeof spawn_points);

    const uint32_t objects = (uint32_t)setup->settings[ARENA_SETTING_OBJECTS];
    const uint32_t for_slots = divide_up(setup->slot_count, tile->spawn_point_count);
    const uint32_t for_objects = divide_up(objects, OBJECTS_PER_TILE);
    const uint32_t needed = for_slots > for_objects ? for_slots : for_objects;

    /* A tile is wider than it is high, so rows come first. */
    while (level->rows * level->rows < needed) {
        level->rows++;
    }
    level->columns = divide_up(needed, level->rows);
}

void pawl_arena_load_level(const pawl_setup *setup, arena_level *level) {
    level->rows = 1;
    level->columns = 1;
    if (!arena_has_level_file(setup) || !pawl_arena_read_tile(&setup->content[0], &level->tile)) {
        use_built_in(setup, level);
    }
    level->half_size.x = level->tile.half_size.x * (int32_t)level->columns;
    level->half_size.y = level->tile.half_size.y * (int32_t)level->rows;
    level->wall_count = level->tile.wall_count * level->columns * level->rows;
    level->spawn_point_count = level->tile.spawn_point_count * level->columns * level->rows;
}

pawl_vec2 pawl_arena_tile_center(const arena_level *level, uint32_t index) {
    const int32_t column = (int32_t)(index % level->columns);
    const int32_t row = (int32_t)(index / level->columns);
    return pawl_vec2_make((2 * column + 1) * level->tile.half_size.x - level->half_size.x,
                          (2 * row + 1) * level->tile.half_size.y - level->half_size.y);
}

arena_wall pawl_arena_wall(const arena_level *level, uint32_t index) {
    const pawl_vec2 center = pawl_arena_tile_center(level, index / level->tile.wall_count);
    arena_wall wall = level->tile.walls[index % level->tile.wall_count];
    wall.from = pawl_vec2_add(wall.from, center);
    wall.to = pawl_vec2_add(wall.to, center);
    return wall;
}

arena_spawn_point pawl_arena_spawn_point(const arena_level *level, uint32_t index) {
    const uint32_t per_tile = level->tile.spawn_point_count;
    const pawl_vec2 center = pawl_arena_tile_center(level, index / per_tile);
    arena_spawn_point point = level->tile.spawn_points[index % per_tile];
    point.position = pawl_vec2_add(point.position, center);
    return point;
}
