/* The runs and their tape. A player's input reaches its runner only by way of the tape, so a clone
 * gets exactly what the player got. */
#include "common/games/loops/state.h"

#include <string.h>

enum {
    RECORDED_BUTTONS = 1 << LOOPS_BUTTON_JUMP | 1 << LOOPS_BUTTON_GRAB | 1 << LOOPS_BUTTON_FIRE,
    AIM_UNITS = 65536
};

loops_run *pawl_loops_live_run(const loops_game *game, uint32_t slot) {
    for (uint32_t i = 0; i < loops_run_count(game); i++) {
        if (game->runs[i].slot == slot && (game->runs[i].flags & LOOPS_RUN_LIVE)) {
            return &game->runs[i];
        }
    }
    return NULL;
}

void pawl_loops_begin_run(loops_game *game, uint32_t slot) {
    loops_run *run = pawl_array_push(&game->arrays[LOOPS_ARRAY_RUNS]);
    if (run != NULL) {
        *run = (loops_run){.number = ++game->match->last_run_number,
                           .slot = slot,
                           .first_tick = game->match->tick,
                           .flags = LOOPS_RUN_LIVE};
        pawl_loops_place_runner(game, run);
    }
}

void pawl_loops_record(loops_game *game, const loops_run *run, const pawl_input *input) {
    const int32_t axis = input->axes[LOOPS_AXIS_MOVE_X];
    const bool fires = (input->pressed >> LOOPS_BUTTON_FIRE & 1) != 0;
    const loops_cue cue = {
        .tick = (uint16_t)game->match->tick,
        .run = (uint16_t)(run - game->runs),
        .aim = fires ? (uint16_t)input->axes[LOOPS_AXIS_AIM] : 0,
        .pressed = (uint8_t)(input->pressed & RECORDED_BUTTONS),
        .move = (int8_t)pawl_round_divide((int64_t)axis * LOOPS_MOVE_STEPS, PAWL_AXIS_ONE)};
    pawl_array *tape = &game->arrays[LOOPS_ARRAY_TAPE];
    if ((cue.pressed != 0 || cue.move != run->move) && pawl_array_push(tape) != NULL) {
        loops_cue *place = (loops_cue *)tape->items + game->match->cursor;
        memmove(place + 1, place, (tape->count - 1 - game->match->cursor) * sizeof cue);
        *place = cue;
    }
}

void pawl_loops_play_cues(loops_game *game) {
    const pawl_array *tape = &game->arrays[LOOPS_ARRAY_TAPE];
    const loops_cue *cues = tape->items;
    loops_match *match = game->match;
    for (; match->cursor < tape->count && cues[match->cursor].tick == match->tick;
         match->cursor++) {
        const loops_cue *cue = &cues[match->cursor];
        loops_run *run = &game->runs[cue->run];
        run->flags |= LOOPS_RUN_ACTED;
        run->move = (int32_t)cue->move;
        run->pressed = cue->pressed;
        if (cue->pressed >> LOOPS_BUTTON_FIRE & 1) {
            run->aim = pawl_angle_wrap((fix16_t)((int64_t)cue->aim * PAWL_TWO_PI / AIM_UNITS));
        }
    }
}

static void forget(loops_game *game, uint32_t index) {
    pawl_array *tape = &game->arrays[LOOPS_ARRAY_TAPE];
    loops_cue *cues = tape->items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tape->count; i++) {
        if (cues[i].run != index) {
            cues[kept] = cues[i];
            cues[kept].run = (uint16_t)(cues[kept].run - (cues[kept].run > index));
            kept++;
        }
    }
    tape->count = kept;
    pawl_array_remove(&game->arrays[LOOPS_ARRAY_RUNS], index);
}

void pawl_loops_rewind_runs(loops_game *game) {
    const pawl_input nothing = {0};
    const bool is_early = game->match->tick < pawl_loops_loop_ticks(game->setup);
    for (uint32_t i = 0; i < loops_run_count(game); i++) {
        if (is_early && (game->runs[i].flags & LOOPS_RUN_LIVE)) {
            pawl_loops_record(game, &game->runs[i], &nothing); /* its clone stops here */
        }
    }
    for (uint32_t i = loops_run_count(game); i-- > 0;) {
        if ((game->runs[i].flags & (LOOPS_RUN_ACTED | LOOPS_RUN_ERASED)) != LOOPS_RUN_ACTED) {
            forget(game, i);
        }
    }
    while (loops_run_count(game) > game->setup->settings[LOOPS_SETTING_CLONES]) {
        forget(game, 0);
    }
    for (uint32_t i = 0; i < loops_run_count(game); i++) {
        game->runs[i].flags = LOOPS_RUN_ACTED;
        pawl_loops_place_runner(game, &game->runs[i]);
    }
    game->match->tick = 0;
    game->match->cursor = 0;
}
