/* Marks the cells that walls block, and floods the others breadth first. */
#include "common/games/arena/grid.h"

enum {
    CELL_SIZE = PAWL_FIX_ONE / ARENA_CELLS_PER_METRE
};

/* What a cell holds. Below these is the index of its way to the goal. */
enum {
    CELL_GOAL = 4,
    CELL_OPEN,
    CELL_BLOCKED
};

_Static_assert(ARENA_MAX_CELLS <= UINT16_MAX, "the queue holds cells in 16 bits");

/* The four ways of a path, and then the corners. */
static const pawl_vec2 ways[] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                 {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

fix16_t pawl_arena_wall_distance(const arena_wall *wall, pawl_vec2 place) {
    const pawl_vec2 along = pawl_vec2_sub(wall->to, wall->from);
    const int64_t whole = pawl_vec2_dot_wide(along, along);
    const int64_t part = pawl_vec2_dot_wide(along, pawl_vec2_sub(place, wall->from));
    pawl_vec2 nearest = part <= 0 ? wall->from : wall->to;
    if (part > 0 && part < whole) {
        nearest = pawl_vec2_lerp(wall->from, wall->to, (fix16_t)(part * PAWL_FIX_ONE / whole));
    }
    return pawl_vec2_distance(place, nearest) - wall->radius;
}

static int32_t step_of(const arena_grid *grid, uint32_t way) {
    return ways[way].y * grid->columns + ways[way].x;
}

/* The outermost cells are always blocked, so this gives the nearest of the others: one that has all
 * eight neighbours. */
static int32_t cell_at(const arena_grid *grid, pawl_vec2 place) {
    const pawl_vec2 offset = pawl_vec2_add(place, grid->half_size);
    return pawl_fix_clamp(offset.y / CELL_SIZE, 1, grid->rows - 2) * grid->columns +
           pawl_fix_clamp(offset.x / CELL_SIZE, 1, grid->columns - 2);
}

static pawl_vec2 center_of(const arena_grid *grid, int32_t cell) {
    const pawl_vec2 offset = {cell % grid->columns * CELL_SIZE + CELL_SIZE / 2,
                              cell / grid->columns * CELL_SIZE + CELL_SIZE / 2};
    return pawl_vec2_sub(offset, grid->half_size);
}

/* A fighter who touches a wall may stand in a blocked cell, and then counts as in the next. */
static int32_t cell_near(const arena_grid *grid, pawl_vec2 place) {
    const int32_t cell = cell_at(grid, place);
    for (uint32_t way = 0; grid->cells[cell] == CELL_BLOCKED && way < PAWL_COUNT(ways); way++) {
        if (grid->cells[cell + step_of(grid, way)] != CELL_BLOCKED) {
            return cell + step_of(grid, way);
        }
    }
    return cell;
}

static void block(arena_grid *grid, const arena_wall *wall) {
    const fix16_t reach = wall->radius + ARENA_WALKING_ROOM;
    const int32_t first =
        cell_at(grid, pawl_vec2_make(pawl_fix_min(wall->from.x, wall->to.x) - reach,
                                     pawl_fix_min(wall->from.y, wall->to.y) - reach));
    const int32_t last =
        cell_at(grid, pawl_vec2_make(pawl_fix_max(wall->from.x, wall->to.x) + reach,
                                     pawl_fix_max(wall->from.y, wall->to.y) + reach));
    const int32_t width = last % grid->columns - first % grid->columns;
    for (int32_t start = first; start <= last; start += grid->columns) {
        for (int32_t cell = start; cell <= start + width; cell++) {
            if (grid->cells[cell] != CELL_BLOCKED &&
                pawl_arena_wall_distance(wall, center_of(grid, cell)) < ARENA_WALKING_ROOM) {
                grid->cells[cell] = CELL_BLOCKED;
            }
        }
    }
}

void pawl_arena_grid_build(arena_grid *grid, const arena_tile *tile) {
    grid->half_size = tile->half_size;
    grid->columns = 2 * tile->half_size.x / CELL_SIZE;
    grid->rows = 2 * tile->half_size.y / CELL_SIZE;
    for (int32_t cell = 0; cell < grid->columns * grid->rows; cell++) {
        const bool is_inner = cell_at(grid, center_of(grid, cell)) == cell;
        grid->cells[cell] = is_inner ? CELL_OPEN : CELL_BLOCKED;
    }
    for (uint32_t i = 0; i < tile->wall_count; i++) {
        block(grid, &tile->walls[i]);
    }
}

void pawl_arena_grid_flood(arena_grid *grid, pawl_vec2 goal) {
    for (int32_t cell = 0; cell < grid->columns * grid->rows; cell++) {
        grid->cells[cell] = grid->cells[cell] == CELL_BLOCKED ? CELL_BLOCKED : CELL_OPEN;
    }
    const int32_t start = cell_near(grid, goal);
    if (grid->cells[start] == CELL_BLOCKED) {
        return;
    }
    grid->cells[start] = CELL_GOAL;
    grid->queue[0] = (uint16_t)start;
    for (uint32_t done = 0, count = 1; done < count; done++) {
        for (uint32_t way = 0; way < CELL_GOAL; way++) {
            const int32_t cell = grid->queue[done] - step_of(grid, way);
            if (grid->cells[cell] == CELL_OPEN) {
                grid->cells[cell] = (uint8_t)way;
                grid->queue[count++] = (uint16_t)cell;
            }
        }
    }
}

bool pawl_arena_grid_is_reached(const arena_grid *grid, pawl_vec2 place) {
    return grid->cells[cell_near(grid, place)] <= CELL_GOAL;
}

pawl_vec2 pawl_arena_grid_next(const arena_grid *grid, pawl_vec2 place) {
    const int32_t cell = cell_near(grid, place);
    const uint32_t way = grid->cells[cell];
    return center_of(grid, way < CELL_GOAL ? cell + step_of(grid, way) : cell);
}
