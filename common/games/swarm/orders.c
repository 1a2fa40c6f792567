/* Applies commands to the state. A command that is rejected changes only a count. */
#include "common/games/swarm/command.h"

static bool is_alive(const swarm_world *world, const swarm_unit *units, uint32_t id) {
    return id < world->army_size && units[id].health > 0;
}

/* Ids of dead units are passed over, since they may have died with the command on its way. */
static bool select_units(const swarm_world *world, swarm_unit *units,
                         const swarm_command *command) {
    bool has_effect = false;
    for (uint32_t i = 0; i < command->id_count; i++) {
        has_effect = has_effect || is_alive(world, units, command->ids[i]);
    }
    if (command->id_count > 0 && !has_effect) {
        return false;
    }
    for (uint32_t id = 0; id < world->army_size; id++) {
        has_effect = has_effect || units[id].is_selected != 0;
        units[id].is_selected = 0;
    }
    for (uint32_t i = 0; i < command->id_count; i++) {
        if (is_alive(world, units, command->ids[i])) {
            units[command->ids[i]].is_selected = 1;
        }
    }
    return has_effect;
}

/* One that no unit outside the selection follows, or else the oldest. */
static uint32_t choose_route(const swarm_world *world, const swarm_army *army,
                             const swarm_unit *units) {
    bool is_used[1 + SWARM_ROUTES] = {false};
    for (uint32_t id = 0; id < world->army_size; id++) {
        is_used[units[id].is_selected != 0 ? 0 : units[id].route] = true;
    }
    uint32_t oldest = 0;
    for (uint32_t i = 0; i < SWARM_ROUTES; i++) {
        if (!is_used[1 + i]) {
            return i;
        }
        oldest = army->routes[i].order_number < army->routes[oldest].order_number ? i : oldest;
    }
    return oldest;
}

static bool send_selection(const swarm_world *world, swarm_army *army, swarm_unit *units,
                           const swarm_command *command) {
    bool has_selection = false;
    for (uint32_t id = 0; id < world->army_size; id++) {
        has_selection = has_selection || units[id].is_selected != 0;
    }
    if (!has_selection) {
        return false;
    }
    const uint8_t route = (uint8_t)(1 + choose_route(world, army, units));
    army->routes[route - 1] =
        (swarm_route){command->goal, army->order_count, 0, command->kind == SWARM_ATTACK};
    for (uint32_t id = 0; id < world->army_size; id++) {
        if (units[id].is_selected != 0) {
            units[id].route = route;
        } else if (units[id].route == route) {
            units[id].route = 0;
        }
    }
    return true;
}

static bool set_pause(swarm_match *match, uint32_t kind) {
    if (kind != (match->is_paused != 0 ? SWARM_RESUME : SWARM_PAUSE)) {
        return false;
    }
    match->is_paused = kind == SWARM_PAUSE;
    return true;
}

static bool obey(const swarm_world *world, const swarm_map *map, const pawl_command *sent) {
    swarm_unit *units = swarm_units_of(world, sent->slot);
    swarm_command command;
    if (!pawl_swarm_decode(sent->data, &command)) {
        return false;
    }
    if (command.kind == SWARM_PAUSE || command.kind == SWARM_RESUME) {
        return set_pause(world->match, command.kind);
    }
    if (command.kind == SWARM_SELECT) {
        return select_units(world, units, &command);
    }
    return swarm_is_open(map, command.goal) &&
           (command.id_count == 0 || select_units(world, units, &command)) &&
           send_selection(world, &world->armies[sent->slot], units, &command);
}

/* As FNV-1a, so the digest changes if an order is lost, doubled or out of turn. */
static uint64_t mix(uint64_t digest, uint64_t value) {
    return (digest ^ value) * UINT64_C(0x100000001B3);
}

static void note_order(swarm_match *match, const pawl_command *command) {
    match->order_count++;
    match->order_digest = mix(mix(match->order_digest, command->slot), command->id);
    for (size_t i = 0; i < command->data.size; i++) {
        match->order_digest = mix(match->order_digest, command->data.data[i]);
    }
}

void pawl_swarm_take_orders(const swarm_world *world, const swarm_map *map,
                            const pawl_record *record, pawl_step_context *context) {
    for (uint32_t i = 0; i < record->command_count; i++) {
        const pawl_command *command = &record->commands[i];
        if (obey(world, map, command)) {
            world->armies[command->slot].order_count++;
            note_order(world->match, command);
        } else {
            world->armies[command->slot].rejected_count++;
            pawl_step_reject(context, command);
        }
    }
    for (uint32_t i = 0; i < record->server_command_count; i++) {
        swarm_command command;
        if (pawl_swarm_decode(record->server_commands[i], &command)) {
            set_pause(world->match, command.kind);
        }
    }
}
