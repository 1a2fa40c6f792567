/* Tells the view where things are, so that it can blend them. */
#include "common/games/arena/state.h"

typedef struct pose_list {
    pawl_game_pose *poses;
    uint32_t capacity;
    uint32_t count;
} pose_list;

static void add(pose_list *list, uint32_t key, uint32_t cut, pawl_vec2 position, fix16_t angle) {
    if (list->count < list->capacity) {
        list->poses[list->count] = (pawl_game_pose){key, cut, position.x, position.y, angle};
    }
    list->count++;
}

uint32_t pawl_arena_poses(const pawl_state *state, pawl_game_pose *poses, uint32_t capacity) {
    const pawl_world world = pawl_world_open_const(state);
    pose_list list = {poses, capacity, 0};
    for (uint32_t slot = 0; slot < arena_slot_end(state); slot++) {
        const arena_fighter *fighter = arena_find_fighter(state, slot);
        if (fighter != NULL) {
            const pawl_vec2 position = pawl_body_position(&world, fighter->body);
            add(&list, slot, fighter->spawn_number, position, fighter->aim);
        }
    }
    for (pawl_body_id body = {0}; pawl_world_next_body(&world, &body);) {
        pawl_body_info info;
        pawl_body_get(&world, body, &info);
        const uint32_t kind = arena_tag_kind(info.user_data);
        if (kind != ARENA_KIND_WALL && kind != ARENA_KIND_FIGHTER) {
            add(&list, arena_pose_key(body.index), info.teleport_count, info.pose.position,
                pawl_rotation_angle(info.pose.rotation));
        }
    }
    return list.count;
}
