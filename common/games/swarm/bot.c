/* Swarm's bot sends all its units at the nearest enemy, on ticks that all bots share. */
#include "common/games/swarm/command.h"

/* With no enemy it tours the starts. */
static pawl_vec2 choose_goal(const swarm_world *world, const pawl_bot_context *context,
                             pawl_vec2 from, uint64_t round) {
    swarm_map map;
    (void)pawl_swarm_read_map(context->setup, &map, NULL);
    pawl_vec2 goal = map.starts[(context->seed + round / 4) % map.start_count];
    int64_t nearest = INT64_MAX;
    for (uint32_t i = 0; i < world->unit_count; i++) {
        const swarm_unit *unit = &world->units[i];
        const pawl_vec2 way = pawl_vec2_sub(unit->position, from);
        if (unit->health > 0 && i / world->army_size != context->slot &&
            pawl_vec2_dot_wide(way, way) < nearest) {
            nearest = pawl_vec2_dot_wide(way, way);
            goal = unit->position;
        }
    }
    return goal;
}

void pawl_swarm_bot(const pawl_state *state, const pawl_bot_context *context) {
    swarm_bot_memory *memory = context->memory;
    const swarm_world world = swarm_open(state);
    const uint64_t round = pawl_state_tick(state) / SWARM_BOT_PERIOD_TICKS;
    /* A slow frame may skip the very tick. */
    const bool is_due =
        memory->next_order_tick != 0 && pawl_state_tick(state) >= memory->next_order_tick;
    memory->next_order_tick = (round + 1) * SWARM_BOT_PERIOD_TICKS;
    if (!is_due || world.match->is_paused != 0) {
        return;
    }
    const swarm_unit *units = swarm_units_of(&world, context->slot);
    swarm_command command = {.kind = SWARM_ATTACK};
    for (uint32_t id = 0; id < world.army_size; id++) {
        if (units[id].health > 0) {
            command.ids[command.id_count++] = (uint16_t)id;
        }
    }
    if (command.id_count > 0) {
        command.goal = choose_goal(&world, context, units[command.ids[0]].position, round);
        pawl_swarm_send(&command, &context->controls);
    }
}
