/* Plays every built-in game on seeded inputs, with players who join, drop, resume and leave. Bots
 * need not be deterministic, so they take no part. */
#include "common/games/catalog.h"
#include "tests/cross/scenes.h"

#include <pawl/sim.h>
#include <stdio.h>

enum {
    SLOTS = 6,
    TICKS = 240,
    TICKS_PER_INPUT_CHANGE = 12, /* on average, for each button and axis */
    TICKS_PER_ROSTER_CHANGE = 150
};

typedef struct party {
    const pawl_game *game;
    pawl_sim *sim;
    pawl_random random;
    pawl_latch latches[SLOTS];
} party;

static bool one_in(party *match, uint32_t count) {
    return pawl_random_below(&match->random, count) == 0;
}

static bool change_roster(party *match, uint32_t slot, pawl_roster_change *change) {
    const uint32_t status = pawl_state_player(pawl_sim_state(match->sim), slot)->status;
    if (!one_in(match, status == PAWL_PLAYER_PRESENT ? TICKS_PER_ROSTER_CHANGE : 10)) {
        return false;
    }
    *change = (pawl_roster_change){.slot = slot};
    if (status == PAWL_PLAYER_ABSENT) {
        change->kind = PAWL_ROSTER_JOIN;
        change->player_id = pawl_sim_tick(match->sim) * SLOTS + slot + 1;
        snprintf(change->name, sizeof change->name, "pl\xC3\xA4yer%u", slot);
    } else if (one_in(match, 3)) {
        change->kind = PAWL_ROSTER_LEAVE;
        pawl_latch_init(&match->latches[slot], match->latches[slot].relative_axes);
    } else {
        change->kind = status == PAWL_PLAYER_PRESENT ? PAWL_ROSTER_DROP : PAWL_ROSTER_RESUME;
        pawl_latch_release_buttons(&match->latches[slot]);
        for (uint32_t axis = 0; axis < match->game->axis_count; axis++) {
            pawl_latch_set_axis(&match->latches[slot], axis, 0);
        }
    }
    return true;
}

static void change_input(party *match, pawl_latch *latch) {
    for (uint32_t button = 0; button < match->game->button_count; button++) {
        if (one_in(match, TICKS_PER_INPUT_CHANGE)) {
            pawl_latch_set_button(latch, button, (latch->down >> button & 1) == 0);
        }
    }
    for (uint32_t axis = 0; axis < match->game->axis_count; axis++) {
        if (one_in(match, TICKS_PER_INPUT_CHANGE)) {
            const int32_t value =
                pawl_random_between(&match->random, -PAWL_AXIS_ONE, PAWL_AXIS_ONE);
            pawl_latch_set_axis(latch, axis, value);
        }
    }
}

/* Sends a part of an army somewhere, if the game takes such a command. */
static bool make_command(party *match, uint32_t slot, uint8_t *bytes, pawl_command *command) {
    if (match->game->parse_command == NULL || !one_in(match, TICKS_PER_INPUT_CHANGE)) {
        return false;
    }
    const char *verb = one_in(match, 3) ? "move" : "attack";
    const uint32_t x = 20 + pawl_random_below(&match->random, 20);
    const uint32_t y = pawl_random_below(&match->random, 20);
    const uint32_t first = pawl_random_below(&match->random, 250);
    char text[64];
    snprintf(text, sizeof text, "%s %u.3 %u.7 %u to 249", verb, x, y, first);
    uint32_t size = 0;
    const bool is_taken = match->game->parse_command(text, bytes, &size, NULL) == PAWL_OK;
    const pawl_player *player = pawl_state_player(pawl_sim_state(match->sim), slot);
    *command = (pawl_command){slot, player->last_command_id + 1, {bytes, size}};
    return is_taken;
}

static void play_tick(party *match) {
    pawl_input inputs[SLOTS];
    pawl_roster_change roster[SLOTS];
    pawl_command commands[SLOTS];
    uint8_t bytes[SLOTS][PAWL_MAX_COMMAND_BYTES];
    pawl_record record = {.tick = pawl_sim_tick(match->sim) + 1,
                          .step_ns = pawl_tick_step_ns(pawl_sim_setup(match->sim)->tick_rate),
                          .inputs = inputs,
                          .roster = roster,
                          .commands = commands,
                          .slot_count = SLOTS};
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        const pawl_player *player = pawl_state_player(pawl_sim_state(match->sim), slot);
        if (change_roster(match, slot, &roster[record.roster_count])) {
            record.roster_count++;
        } else if (player->status == PAWL_PLAYER_PRESENT) {
            change_input(match, &match->latches[slot]);
            record.command_count +=
                make_command(match, slot, bytes[slot], &commands[record.command_count]);
        }
        inputs[slot] = pawl_latch_take(&match->latches[slot], record.tick);
    }
    pawl_error error = {0};
    require(pawl_sim_step(match->sim, &record, &error) == PAWL_OK, error.message);
}

static void add_tick(digest *sum, const pawl_sim *sim) {
    digest_add_hash(sum, pawl_state_hash(pawl_sim_state(sim)));
    uint32_t count = 0;
    const pawl_event *events = pawl_sim_events(sim, &count);
    for (uint32_t i = 0; i < count; i++) {
        digest_add_hash(sum, events[i].key);
        digest_add(sum, events[i].type);
        digest_add(sum, events[i].slot);
        for (uint32_t value = 0; value < PAWL_EVENT_VALUES; value++) {
            digest_add(sum, events[i].values[value]);
        }
    }
}

static void hash_game(const pawl_game *game) {
    party match = {.game = game, .random = pawl_random_seed(5, 6)};
    pawl_match_header header;
    pawl_match_header_init(&header, game);
    header.slot_count = SLOTS;
    header.seed = UINT64_C(0xFEDCBA9876543210);
    /* A game with rounds gets through one. The others do not know these settings. */
    (void)pawl_match_header_set(&header, game, "countdown_seconds", 0, NULL);
    (void)pawl_match_header_set(&header, game, "round_seconds", 2, NULL);
    (void)pawl_match_header_set(&header, game, "result_seconds", 0, NULL);
    (void)pawl_match_header_set(&header, game, "loop_seconds", 1, NULL);
    pawl_error error = {0};
    require(pawl_sim_create(game, &header, &match.sim, &error) == PAWL_OK, error.message);
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        pawl_latch_init(&match.latches[slot], pawl_game_axes_of_kind(game, PAWL_AXIS_RELATIVE));
    }
    digest sum = {0};
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        play_tick(&match);
        add_tick(&sum, match.sim);
    }
    char name[2 * PAWL_NAME_BYTES];
    snprintf(name, sizeof name, "%s-%u", game->name, game->version);
    digest_print(sum, "games", name);
    pawl_sim_destroy(match.sim);
}

void hash_games(void) {
    for (const pawl_game *const *game = pawl_built_in_games; *game != NULL; game++) {
        hash_game(*game);
    }
}
