/* The tally game, extended by content, rejected commands and results. */
#include "tests/proto/replay/race.h"

#include "tests/support/tally_game.h"

#include <stdio.h>
#include <string.h>

static bool is_stride(pawl_bytes command) {
    return command.size == 2 && memcmp(command.data, "go", 2) == 0;
}

static bool format_command(pawl_bytes command, char *text, size_t capacity) {
    return is_stride(command) && snprintf(text, capacity, "one\nstride") > 0;
}

static void step(pawl_state *state, const pawl_record *record, pawl_step_context *context) {
    pawl_command strides[PAWL_MAX_COMMANDS];
    pawl_record accepted = *record;
    accepted.commands = strides;
    accepted.command_count = 0;
    for (uint32_t i = 0; i < record->command_count; i++) {
        if (is_stride(record->commands[i].data)) {
            strides[accepted.command_count++] = record->commands[i];
        } else {
            pawl_step_reject(context, &record->commands[i]);
        }
    }
    tally_game.step(state, &accepted, context);

    const int64_t goal = pawl_setup_find_content(context->setup, "goal.txt")->bytes.data[0];
    bool is_won = false;
    for (uint32_t i = 0; i < record->command_count; i++) {
        const uint32_t slot = record->commands[i].slot;
        const int64_t left = goal - tally_slot_of(state, slot)->command_count;
        pawl_step_set_result(context, slot, left == 0 ? 1 : 2, -left);
        is_won |= left == 0;
    }
    if (is_won) {
        pawl_step_finish(context, "goal reached");
    }
}

const pawl_game *race_game(void) {
    static pawl_game game;
    game = tally_game;
    game.name = "race";
    game.build_id = "first";
    game.step = step;
    game.format_command = format_command;
    return &game;
}
