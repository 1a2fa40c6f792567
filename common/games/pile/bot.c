/* Pile's bot dives for a piece, throws it at the hoop, and blasts when it gets nowhere. */
#include "common/games/pile/state.h"

enum {
    PATIENCE_S = 2, /* beyond the time to fly down and up again */
    THROW_DISTANCE = PILE_HOOP_RADIUS + PAWL_RATIO(3, 2)
};

/* The first piece under a random spot of the lid. */
static pawl_body_id choose_piece(const pawl_world *world, const pile_bin *bin,
                                 pawl_random *random) {
    const pawl_query_filter filter = {.mask = PILE_KIND_PIECE};
    const pawl_geometry probe = pawl_circle(PILE_GRAB_RADIUS);
    const fix16_t x = pawl_random_between(random, -bin->half_width, bin->half_width);
    const pawl_pose top = {{x, bin->height}, pawl_rotation_identity()};
    pawl_cast_hit hit = {0};
    pawl_world_cast_shape(world, &probe, top, pawl_vec2_make(0, -bin->height), &filter, &hit);
    return hit.body;
}

static void steer(const pawl_controls *controls, pawl_vec2 way) {
    const pawl_vec2 stick = pawl_vec2_with_length(way, PAWL_AXIS_ONE);
    controls->set_axis(controls->user, PILE_AXIS_MOVE_X, stick.x);
    controls->set_axis(controls->user, PILE_AXIS_MOVE_Y, stick.y);
}

void pawl_pile_bot(const pawl_state *state, const pawl_bot_context *context) {
    pile_bot_memory *memory = context->memory;
    const pawl_controls *controls = &context->controls;
    const pawl_world world = pawl_world_open_const(state);
    const pile_bin bin = pawl_pile_bin(context->setup);
    const pile_hand *hand = &pile_hands(state)[context->slot];
    const pawl_vec2 place = pawl_body_position(&world, hand->body);
    const uint64_t tick = pawl_state_tick(state);
    if (memory->give_up_tick == 0) {
        memory->random = pawl_random_seed(context->seed, 0);
    }

    const bool gives_up = tick >= memory->give_up_tick;
    controls->set_button(controls->user, PILE_BUTTON_BLAST, gives_up && memory->give_up_tick != 0);
    if (gives_up || !pawl_body_exists(&world, memory->target)) {
        const pawl_tick_rate rate = context->setup->tick_rate;
        const int64_t seconds = PATIENCE_S + 2 * bin.height / bin.hand_speed;
        memory->give_up_tick = tick + pawl_tick_at(rate, seconds * PAWL_SECOND_NS);
        memory->target = choose_piece(&world, &bin, &memory->random);
    }

    const pawl_body_id held = pile_held_piece(&world, hand);
    bool grabs = false;
    if (pawl_body_exists(&world, held)) {
        const pawl_vec2 way = pawl_vec2_sub(bin.hoop, pawl_body_position(&world, held));
        steer(controls, way);
        grabs = pawl_vec2_length(way) > THROW_DISTANCE;
        memory->target = grabs ? memory->target : (pawl_body_id){0};
    } else {
        const pawl_vec2 way = pawl_vec2_sub(pawl_body_position(&world, memory->target), place);
        steer(controls, way);
        grabs = pawl_vec2_distance(place, bin.hoop) > 2 * THROW_DISTANCE &&
                pawl_vec2_length(way) < 2 * PILE_GRAB_RADIUS;
    }
    controls->set_button(controls->user, PILE_BUTTON_GRAB, grabs);
}
