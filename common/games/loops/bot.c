/* The bot stands on the first plate that nobody earlier holds down, and rewinds. With none left it
 * makes for the exit. On its way it picks up a gun, and shoots at ropes and targets. */
#include "common/games/loops/state.h"

enum {
    NEAR = PAWL_RATIO(3, 10),
    SIGHT = PAWL_FIX(4),
    PATIENCE_TURNS = 90, /* that it stands on a plate before it asks for the rewind */
    ACTION_TURNS = 6     /* between two presses of a button */
};

static bool is_held_down_by_another(const loops_game *game, const loops_run *own,
                                    const loops_thing *plate) {
    for (const loops_run *run = game->runs; run < own; run++) {
        if (pawl_loops_is_on_plate(plate, run->mover.position)) {
            return true;
        }
    }
    return game->match->tick < plate->until_tick &&
           !pawl_loops_is_on_plate(plate, own->mover.position);
}

static pawl_vec2 choose_goal(const loops_game *game, const loops_run *own) {
    for (uint32_t i = 0; i < game->thing_count; i++) {
        const loops_thing *thing = &game->things[i];
        if (thing->kind == LOOPS_PLATE && !is_held_down_by_another(game, own, thing)) {
            return thing->home;
        }
    }
    return game->match->exit;
}

/* Returns the buttons to press, and sets the aim. */
static uint32_t use_gun(const loops_game *game, const loops_run *own,
                        const pawl_controls *controls) {
    const bool has_gun = pawl_loops_held(game, (uint32_t)(own - game->runs)) != NULL;
    for (uint32_t i = 0; i < game->thing_count; i++) {
        const loops_thing *thing = &game->things[i];
        const pawl_vec2 way =
            pawl_vec2_sub(pawl_body_position(&game->world, thing->body), loops_chest(own));
        const bool is_mark =
            (thing->kind == LOOPS_ROPE && pawl_joint_exists(&game->world, thing->joint)) ||
            (thing->kind == LOOPS_TARGET && thing->until_tick <= game->match->tick);
        if (!has_gun && thing->kind == LOOPS_GUN && thing->holder == 0 &&
            pawl_vec2_length(way) < LOOPS_REACH) {
            return 1U << LOOPS_BUTTON_GRAB;
        }
        if (has_gun && is_mark && pawl_fix_abs(way.x) < SIGHT) {
            const int64_t angle = pawl_atan2(way.y, way.x);
            controls->set_axis(controls->user, LOOPS_AXIS_AIM,
                               (int32_t)(angle * PAWL_AXIS_ONE / PAWL_PI));
            return 1U << LOOPS_BUTTON_FIRE;
        }
    }
    return 0;
}

void pawl_loops_bot(const pawl_state *state, const pawl_bot_context *context) {
    const loops_game game = pawl_loops_open_const(state, context->setup);
    const loops_run *own = pawl_loops_live_run(&game, context->slot);
    const pawl_controls *controls = &context->controls;
    loops_bot_memory *memory = context->memory;
    if (own == NULL) {
        return;
    }
    const fix16_t way = pawl_fix_sub(choose_goal(&game, own).x, own->mover.position.x);
    const int32_t side = (way > NEAR) - (way < -NEAR);
    controls->set_axis(controls->user, LOOPS_AXIS_MOVE_X, side * PAWL_AXIS_ONE);
    memory->waited_turns = side == 0 ? memory->waited_turns + 1 : 0;
    uint32_t buttons = 0;
    if (++memory->turn_count % ACTION_TURNS == 0) {
        const bool is_blocked = own->move != 0 && pawl_fix_abs(own->mover.velocity.x) < PAWL_FIX(2);
        buttons = use_gun(&game, own, controls) | (uint32_t)is_blocked << LOOPS_BUTTON_JUMP |
                  (uint32_t)(memory->waited_turns > PATIENCE_TURNS) << LOOPS_BUTTON_REWIND;
    }
    for (uint32_t button = 0; button <= LOOPS_BUTTON_REWIND; button++) {
        controls->set_button(controls->user, button, (buttons >> button & 1) != 0);
    }
}
