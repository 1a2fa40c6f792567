/* Reads a map, and finds ways across it. */
#include "common/games/swarm/map.h"

#include <pawl/text.h>
#include <string.h>

static const char built_in_map[] = "size 80 44\n"
                                   "wall 24 0 2 11\nwall 54 0 2 11\nwall 24 33 2 11\n"
                                   "wall 54 33 2 11\nwall 0 14 11 1\nwall 69 14 11 1\n"
                                   "wall 0 29 11 1\nwall 69 29 11 1\nwall 22 19 3 6\n"
                                   "wall 55 19 3 6\nwall 35 14 10 2\nwall 35 28 10 2\n"
                                   "start 9 6\nstart 70 37\nstart 70 6\nstart 9 37\n"
                                   "start 40 6\nstart 39 37\nstart 7 22\nstart 72 21\n";

static void fill(swarm_map *map, swarm_wall box, bool is_open) {
    for (int32_t y = box.y; y < box.y + box.height; y++) {
        for (int32_t x = box.x; x < box.x + box.width; x++) {
            map->is_open[(y + 1) * swarm_stride(map) + x + 1] = is_open;
        }
    }
}

static void read_size(pawl_text *text, swarm_map *map) {
    if (!pawl_text_next_line(text) || !pawl_text_take(text, "size")) {
        pawl_text_fail(text, "a map begins with 'size WIDTH HEIGHT'");
    }
    map->width = pawl_text_integer(text, "width", SWARM_MIN_SIDE, SWARM_MAX_SIDE);
    map->height = pawl_text_integer(text, "height", SWARM_MIN_SIDE, SWARM_MAX_SIDE);
    fill(map, (swarm_wall){0, 0, map->width, map->height}, true);
}

static void read_wall(pawl_text *text, swarm_map *map) {
    swarm_wall wall;
    wall.x = pawl_text_integer(text, "x", 0, map->width - 1);
    wall.y = pawl_text_integer(text, "y", 0, map->height - 1);
    wall.width = pawl_text_integer(text, "width", 1, map->width - wall.x);
    wall.height = pawl_text_integer(text, "height", 1, map->height - wall.y);
    if (map->wall_count == SWARM_MAX_WALLS) {
        pawl_text_fail(text, "a map has at most %d walls", SWARM_MAX_WALLS);
    } else {
        map->walls[map->wall_count++] = wall;
        fill(map, wall, false);
    }
}

static void read_start(pawl_text *text, swarm_map *map) {
    const int32_t x = pawl_text_integer(text, "x", 0, map->width - 1);
    const int32_t y = pawl_text_integer(text, "y", 0, map->height - 1);
    if (map->start_count == SWARM_MAX_ARMIES) {
        pawl_text_fail(text, "a map has at most %d starts", SWARM_MAX_ARMIES);
    } else {
        map->starts[map->start_count++] =
            pawl_vec2_make(PAWL_FIX(x) + PAWL_FIX_HALF, PAWL_FIX(y) + PAWL_FIX_HALF);
    }
}

static void read_line(pawl_text *text, swarm_map *map) {
    if (pawl_text_take(text, "wall")) {
        read_wall(text, map);
    } else if (pawl_text_take(text, "start")) {
        read_start(text, map);
    } else {
        pawl_text_expected(text, "wall or start");
    }
    for (uint32_t i = 0; i < map->start_count; i++) {
        if (!swarm_is_open(map, map->starts[i])) {
            pawl_text_fail(text, "start %u is inside a wall", i + 1);
        }
    }
}

pawl_result pawl_swarm_read_map(const pawl_setup *setup, swarm_map *map, pawl_error *error) {
    static const pawl_content_item built_in = {
        "built-in map", {(const uint8_t *)built_in_map, sizeof built_in_map - 1}};
    const pawl_content_item *file = setup->content_count > 0 ? &setup->content[0] : &built_in;
    memset(map, 0, sizeof *map);
    if (file->bytes.size > SWARM_MAX_MAP_BYTES) {
        return pawl_fail(error, PAWL_ERROR_RANGE, "%s: a map has at most %d bytes", file->name,
                         SWARM_MAX_MAP_BYTES);
    }
    pawl_text text = pawl_text_open(file->name, file->bytes, error);
    read_size(&text, map);
    while (pawl_text_next_line(&text)) {
        read_line(&text, map);
    }
    if (map->start_count < setup->slot_count) {
        pawl_text_fail(&text, "%u slots need a start each, and the map has %u", setup->slot_count,
                       map->start_count);
    }
    return text.result;
}

uint32_t pawl_swarm_flood(const swarm_map *map, int32_t goal_cell, swarm_field *field,
                          uint16_t cells[SWARM_MAX_CELLS]) {
    const int32_t sides[] = {1, -1, swarm_stride(map), -swarm_stride(map)};
    memset(field->steps, 0xFF, sizeof field->steps);
    field->goal_cell = goal_cell;
    field->steps[goal_cell] = 0;
    cells[0] = (uint16_t)goal_cell;
    uint32_t count = 1;
    for (uint32_t next = 0; next < count; next++) {
        const int32_t cell = cells[next];
        for (uint32_t i = 0; i < PAWL_COUNT(sides); i++) {
            const int32_t beside = cell + sides[i];
            if (field->steps[beside] == SWARM_UNREACHED && map->is_open[beside]) {
                field->steps[beside] = (uint16_t)(field->steps[cell] + 1);
                cells[count++] = (uint16_t)beside;
            }
        }
    }
    return count;
}

static int32_t slope(const uint16_t *here, int32_t side) {
    return here[side] < *here ? 1 : -(here[-side] < *here);
}

static int32_t cells_sign(fix16_t from, fix16_t to) {
    return (to / PAWL_FIX_ONE > from / PAWL_FIX_ONE) - (to / PAWL_FIX_ONE < from / PAWL_FIX_ONE);
}

/* Where the field agrees, units head straight for the goal, or an army would file along an axis. */
pawl_vec2 pawl_swarm_downhill(const swarm_map *map, const swarm_field *field, pawl_vec2 place,
                              pawl_vec2 goal) {
    const uint16_t *here = &field->steps[swarm_cell(map, place)];
    const int32_t x = slope(here, 1);
    const int32_t y = slope(here, swarm_stride(map));
    if (x == cells_sign(place.x, goal.x) && y == cells_sign(place.y, goal.y)) {
        return pawl_vec2_sub(goal, place);
    }
    return pawl_vec2_make(PAWL_FIX(x), PAWL_FIX(y));
}
