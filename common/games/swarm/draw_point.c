/* Turns the mouse into commands. It picks units where they are drawn, and sends their ids. */
#include "common/games/swarm/command.h"
#include "common/games/swarm/draw.h"

#include <math.h>

#define PICK_CELLS 0.35F /* around a drag, so that a click takes the unit under it */
#define ENEMY_CELLS 1.5F /* around a right click, within which an enemy makes it an attack */

static bool is_within(pawl_point point, pawl_point center, pawl_point half_size) {
    return fabsf(point.x - center.x) <= half_size.x && fabsf(point.y - center.y) <= half_size.y;
}

static void select_dragged(const pawl_view *view, const swarm_draw_memory *memory,
                           const pawl_controls *controls) {
    const swarm_world world = swarm_open(view->current);
    const pawl_point from = memory->drag_from;
    const pawl_point to = memory->drag_to;
    const pawl_point center = {(from.x + to.x) / 2, (from.y + to.y) / 2};
    const pawl_point half_size = {fabsf(to.x - center.x) + PICK_CELLS,
                                  fabsf(to.y - center.y) + PICK_CELLS};
    swarm_command command = {.kind = SWARM_SELECT};
    for (uint32_t id = 0; id < world.army_size; id++) {
        const pawl_view_pose *pose =
            pawl_view_find_pose(view, view->own_slots[0] * world.army_size + id);
        if (pose != NULL && is_within(pawl_point_at(pose->x, pose->y), center, half_size)) {
            command.ids[command.id_count++] = (uint16_t)id;
        }
    }
    pawl_swarm_send(&command, controls);
}

static void order(const pawl_view *view, swarm_draw_memory *memory, pawl_point place,
                  const pawl_controls *controls) {
    const swarm_world world = swarm_open(view->current);
    /* fmaxf also turns what is not a number into 0. */
    place.x = fminf(fmaxf(place.x, 0), (float)memory->map.width - PICK_CELLS);
    place.y = fminf(fmaxf(place.y, 0), (float)memory->map.height - PICK_CELLS);
    swarm_command command = {
        .kind = SWARM_MOVE,
        .goal = {(fix16_t)(place.x * PAWL_FIX_ONE), (fix16_t)(place.y * PAWL_FIX_ONE)}};
    for (uint32_t i = 0; i < view->pose_count; i++) {
        const pawl_view_pose *pose = &view->poses[i];
        if (pose->key / world.army_size != view->own_slots[0] &&
            hypotf(pose->x - place.x, pose->y - place.y) < ENEMY_CELLS) {
            command.kind = SWARM_ATTACK;
        }
    }
    pawl_swarm_send(&command, controls);
    memory->mark = place;
    memory->mark_left = swarm_is_open(&memory->map, command.goal) ? 1 : 0;
    memory->is_mark_attack = command.kind == SWARM_ATTACK;
}

void pawl_swarm_point(const pawl_view *view, void *memory, const pawl_pointer *pointer,
                      pawl_controls controls) {
    swarm_draw_memory *kept = memory;
    const swarm_screen screen = pawl_swarm_screen(view, kept);
    const pawl_point place = {pointer->x, pointer->y};
    if (view->own_slot_count == 0) {
        return;
    }
    kept->drag_to = place;
    if ((pointer->pressed & PAWL_POINTER_LEFT) != 0) {
        kept->drag_from = place;
        kept->is_dragging = !is_within(place, screen.button, screen.button_half_size);
        if (!kept->is_dragging) {
            const bool is_paused = swarm_open(view->current).match->is_paused != 0;
            pawl_swarm_send(&(swarm_command){.kind = is_paused ? SWARM_RESUME : SWARM_PAUSE},
                            &controls);
        }
    }
    if (kept->is_dragging && (pointer->held & PAWL_POINTER_LEFT) == 0) {
        kept->is_dragging = false;
        select_dragged(view, kept, &controls);
    }
    if ((pointer->pressed & PAWL_POINTER_RIGHT) != 0) {
        order(view, kept, place, &controls);
    }
}
