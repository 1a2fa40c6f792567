/* The rules, poses and bot of the tally game. */
#include "tests/support/tally_game.h"

#include <string.h>

enum {
    BALLAST_SETTING = 0,
    TURN_RADIANS = 411775, /* Q16.16 */
    BALLAST_WORDS = TALLY_BALLAST_ITEM_BYTES / sizeof(uint64_t)
};

static const pawl_field world_fields[] = {
    PAWL_UNSIGNED(tally_world, mix),
    PAWL_SIGNED(tally_world, elapsed_ns),
    PAWL_FIELD(tally_world, roster_counts, PAWL_FIELD_UNSIGNED, PAWL_ROSTER_LEAVE + 1, 0, NULL),
};
static const pawl_field slot_fields[] = {
    PAWL_SIGNED(tally_slot, wheel),
    PAWL_UNSIGNED(tally_slot, command_mix),
    PAWL_FIELD(tally_slot, presses, PAWL_FIELD_UNSIGNED, TALLY_BUTTON_COUNT, 0, NULL),
    PAWL_FIELD(tally_slot, releases, PAWL_FIELD_UNSIGNED, TALLY_BUTTON_COUNT, 0, NULL),
    PAWL_FIXED(tally_slot, position),
    PAWL_UNSIGNED(tally_slot, command_count),
};
static const pawl_type world_type = PAWL_TYPE(tally_world, world_fields);
static const pawl_type slot_type = PAWL_TYPE(tally_slot, slot_fields);
static const pawl_type ballast_type = {NULL, 0, TALLY_BALLAST_ITEM_BYTES};

/* One-to-one in either argument, so a single changed value is never lost. */
static uint64_t fold(uint64_t mix, uint64_t value) {
    mix = (mix + value + 1) * UINT64_C(0x9E3779B97F4A7C15);
    mix = (mix ^ mix >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    return mix ^ mix >> 29;
}

uint64_t tally_mix_bytes(uint64_t mix, pawl_bytes bytes) {
    mix = fold(mix, bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        mix = fold(mix, bytes.data[i]);
    }
    return mix;
}

bool tally_rejects(pawl_bytes command) {
    return command.size > 0 && command.data[0] >= 0xC0;
}

uint64_t tally_shot_key(uint32_t slot, uint32_t shot_number) {
    return (uint64_t)slot << 32 | shot_number;
}

const tally_world *tally_world_of(const pawl_state *state) {
    return state->arrays[TALLY_WORLD_ARRAY].items;
}

const tally_slot *tally_slot_of(const pawl_state *state, uint32_t slot) {
    static const tally_slot unused = {0};
    const pawl_array *slots = &state->arrays[TALLY_SLOT_ARRAY];
    return slot < slots->count ? (const tally_slot *)slots->items + slot : &unused;
}

static void describe(const pawl_setup *setup, pawl_layout *layout) {
    pawl_layout_add_fixed(layout, "tally", &world_type);
    pawl_layout_add_array(layout, "slots", &slot_type, setup->slot_count);
    pawl_layout_add_array(layout, "ballast", &ballast_type,
                          (uint32_t)setup->settings[BALLAST_SETTING]);
}

static pawl_result init(pawl_state *state, const pawl_setup *setup, pawl_error *error) {
    (void)error;
    tally_world *world = state->arrays[TALLY_WORLD_ARRAY].items;
    pawl_array *ballast = &state->arrays[TALLY_BALLAST_ARRAY];
    world->mix = fold(0, setup->seed);
    for (uint32_t i = 0; i < setup->content_count; i++) {
        world->mix = tally_mix_bytes(world->mix, setup->content[i].bytes);
    }
    for (uint64_t item = 0; item < ballast->capacity; item++) {
        uint64_t *words = pawl_array_push(ballast);
        for (uint32_t i = 0; i < BALLAST_WORDS; i++) {
            words[i] = fold(world->mix, item * BALLAST_WORDS + i);
        }
    }
    return PAWL_OK;
}

static void tally_change(tally_world *world, pawl_array *slots, const pawl_roster_change *change) {
    const pawl_bytes name = {(const uint8_t *)change->name, strlen(change->name)};
    world->roster_counts[change->kind]++;
    world->mix = fold(fold(fold(world->mix, change->kind), change->slot), change->player_id);
    world->mix = tally_mix_bytes(tally_mix_bytes(world->mix, name), change->data);
    if (change->kind == PAWL_ROSTER_JOIN) {
        while (slots->count <= change->slot) {
            pawl_array_push(slots);
        }
        ((tally_slot *)slots->items)[change->slot] = (tally_slot){0};
    }
}

/* For sums that a loaded snapshot may have put anywhere. */
static int64_t add_within_range(int64_t sum, int64_t value) {
    return (value > 0 ? sum <= INT64_MAX - value : sum >= INT64_MIN - value) ? sum + value : sum;
}

static void tally_input(tally_slot *tally, uint32_t slot, const pawl_input *input,
                        pawl_step_context *context) {
    for (uint32_t button = 0; button < TALLY_BUTTON_COUNT; button++) {
        tally->presses[button] += input->pressed >> button & 1U;
        tally->releases[button] += input->released >> button & 1U;
    }
    tally->wheel = add_within_range(tally->wheel, input->axes[TALLY_WHEEL]);
    const int64_t moved = (int64_t)tally->position + input->axes[TALLY_MOVE_X];
    tally->position = (int32_t)(moved > INT32_MAX   ? INT32_MAX
                                : moved < INT32_MIN ? INT32_MIN
                                                    : moved);
    if ((input->pressed >> TALLY_FIRE & 1U) != 0) {
        pawl_step_emit(context,
                       (pawl_event){.key = tally_shot_key(slot, tally->presses[TALLY_FIRE]),
                                    .type = TALLY_EVENT_SHOT,
                                    .slot = slot,
                                    .values = {tally->position}});
    }
}

static uint64_t fold_input(uint64_t mix, const pawl_input *input) {
    mix = fold(fold(mix, input->held), (uint64_t)input->pressed << 32 | input->released);
    for (uint32_t axis = 0; axis < TALLY_AXIS_COUNT; axis++) {
        mix = fold(mix, (uint16_t)input->axes[axis]);
    }
    return mix;
}

static bool says(pawl_bytes command, const char *word) {
    return command.size == strlen(word) && memcmp(command.data, word, command.size) == 0;
}

static void obey(pawl_state *state, pawl_bytes command, pawl_step_context *context) {
    if (says(command, "close") || says(command, "open")) {
        pawl_step_set_open(context, says(command, "open"));
    } else if (says(command, "finish") || says(command, "fail")) {
        for (uint32_t slot = 0, place = 1; slot < context->setup->slot_count; slot++) {
            if (pawl_state_player(state, slot)->status != PAWL_PLAYER_ABSENT) {
                pawl_step_set_result(context, slot, place++,
                                     tally_slot_of(state, slot)->presses[TALLY_FIRE]);
            }
        }
        (says(command, "finish") ? pawl_step_finish : pawl_step_fail)(context, "as ordered");
    }
}

static uint64_t fold_content(uint64_t mix, const pawl_setup *setup, uint64_t tick) {
    for (uint32_t i = 0; i < setup->content_count; i++) {
        const pawl_bytes bytes = setup->content[i].bytes;
        mix = bytes.size > 0 ? fold(mix, bytes.data[tick % bytes.size]) : mix;
    }
    return mix;
}

static void step(pawl_state *state, const pawl_record *record, pawl_step_context *context) {
    tally_world *world = state->arrays[TALLY_WORLD_ARRAY].items;
    pawl_array *slots = &state->arrays[TALLY_SLOT_ARRAY];
    tally_slot *tallies = slots->items;
    world->elapsed_ns = add_within_range(world->elapsed_ns, record->step_ns);
    world->mix = fold(fold(world->mix, record->tick), (uint64_t)record->step_ns);
    for (uint32_t i = 0; i < record->roster_count; i++) {
        tally_change(world, slots, &record->roster[i]);
    }
    for (uint32_t slot = 0; slot < slots->count; slot++) {
        world->mix = fold_input(world->mix, &record->inputs[slot]);
        tally_input(&tallies[slot], slot, &record->inputs[slot], context);
    }
    for (uint32_t i = 0; i < record->command_count; i++) {
        const pawl_command *command = &record->commands[i];
        tally_slot *tally = &tallies[command->slot];
        tally->command_count++;
        tally->command_mix = tally_mix_bytes(tally->command_mix, command->data);
        world->mix = fold(fold(fold(world->mix, command->slot), command->id), tally->command_mix);
        if (tally_rejects(command->data)) {
            pawl_step_reject(context, command);
        }
    }
    world->mix = fold_content(world->mix, context->setup, record->tick);
    for (uint32_t i = 0; i < record->server_command_count; i++) {
        world->mix = tally_mix_bytes(world->mix, record->server_commands[i]);
        obey(state, record->server_commands[i], context);
    }
}

static pawl_result check(const pawl_state *state, const pawl_setup *setup, pawl_error *error) {
    if (state->arrays[TALLY_BALLAST_ARRAY].count != setup->settings[BALLAST_SETTING]) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED, "the snapshot has lost ballast");
    }
    for (uint32_t slot = state->arrays[TALLY_SLOT_ARRAY].count; slot < setup->slot_count; slot++) {
        if (pawl_state_player(state, slot)->status != PAWL_PLAYER_ABSENT) {
            return pawl_fail(error, PAWL_ERROR_MALFORMED, "slot %u has a player but no tally",
                             slot);
        }
    }
    return PAWL_OK;
}

static uint32_t write_poses(const pawl_state *state, pawl_game_pose *poses, uint32_t capacity) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < state->arrays[TALLY_SLOT_ARRAY].count; slot++) {
        const pawl_player *player = pawl_state_player(state, slot);
        if (player->status != PAWL_PLAYER_PRESENT) {
            continue;
        }
        if (count < capacity) {
            const int64_t angle = (int64_t)player->input.axes[TALLY_AIM] * TURN_RADIANS / 65536;
            poses[count] = (pawl_game_pose){.key = slot,
                                            .cut = (uint32_t)player->join_tick,
                                            .x = tally_slot_of(state, slot)->position,
                                            .angle = (int32_t)angle};
        }
        count++;
    }
    return count;
}

/* Makes one random move on a little over half of the ticks. */
static void play(const pawl_state *state, const pawl_bot_context *context) {
    (void)state;
    uint64_t *turn_count = context->memory;
    const pawl_controls *controls = &context->controls;
    const uint64_t roll = fold(fold(0, context->seed), (*turn_count)++);
    const uint32_t choice = (uint32_t)(roll & 7U);
    const int32_t value = (int32_t)(roll >> 48) + INT16_MIN;
    if (choice < TALLY_BUTTON_COUNT) {
        controls->set_button(controls->user, choice, value >= 0);
    } else if (choice < TALLY_BUTTON_COUNT + TALLY_AXIS_COUNT) {
        controls->set_axis(controls->user, choice - TALLY_BUTTON_COUNT, value);
    }
}

static const pawl_button_def buttons[] = {{"fire", ""}, {"dash", ""}};
static const pawl_axis_def axes[] = {
    {"move_x", "", PAWL_AXIS_ABSOLUTE},
    {"aim", "", PAWL_AXIS_ANGLE},
    {"wheel", "", PAWL_AXIS_RELATIVE},
};
static const pawl_setting_def settings[] = {
    {"ballast", "items of 64 incompressible bytes in the state", 0, 0, TALLY_MAX_BALLAST},
};

const pawl_game tally_game = {
    PAWL_GAME_HEADER,     .name = "tally",
    .version = 1,         .button_count = PAWL_COUNT(buttons),
    .buttons = buttons,   .axis_count = PAWL_COUNT(axes),
    .axes = axes,         .setting_count = PAWL_COUNT(settings),
    .settings = settings, .describe = describe,
    .init = init,         .step = step,
    .check = check,       .poses = write_poses,
    .bot = play,          .bot_memory_bytes = sizeof(uint64_t),
};
