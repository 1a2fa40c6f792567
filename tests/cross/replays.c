/* Verifies the committed replays, as feed.py has decoded them: every tick must give its hash. */
#include "common/games/catalog.h"
#include "tests/cross/scenes.h"

#include <pawl/sim.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_FEED_BYTES = 8 << 20
};

/* Each `take` consumes the start of `feed`. */
static const uint8_t *take(pawl_bytes *feed, uint64_t size) {
    require(size <= feed->size, "a whole feed");
    const uint8_t *start = feed->data;
    *feed = (pawl_bytes){start + size, feed->size - (size_t)size};
    return start;
}

static int64_t take_signed(pawl_bytes *feed) {
    int64_t value = 0;
    memcpy(&value, take(feed, sizeof value), sizeof value);
    return value;
}

static uint32_t take_up_to(pawl_bytes *feed, uint32_t most) {
    const int64_t value = take_signed(feed);
    require(value >= 0 && value <= most, "a number within its limit");
    return (uint32_t)value;
}

static pawl_bytes take_bytes(pawl_bytes *feed) {
    const uint32_t size = take_up_to(feed, UINT32_MAX);
    return (pawl_bytes){take(feed, size), size};
}

static void take_name(pawl_bytes *feed, char name[PAWL_NAME_BYTES]) {
    const uint32_t size = take_up_to(feed, PAWL_NAME_BYTES - 1);
    memset(name, 0, PAWL_NAME_BYTES);
    memcpy(name, take(feed, size), size);
}

static void take_header(pawl_bytes *feed, pawl_match_header *header, pawl_bytes *content) {
    take_name(feed, header->game);
    header->game_version = take_up_to(feed, UINT32_MAX);
    header->slot_count = take_up_to(feed, PAWL_MAX_SLOTS);
    header->tick_rate.numerator = take_up_to(feed, UINT32_MAX);
    header->tick_rate.denominator = take_up_to(feed, UINT32_MAX);
    header->seed = (uint64_t)take_signed(feed);
    header->setting_count = take_up_to(feed, PAWL_MAX_SETTINGS);
    for (uint32_t i = 0; i < header->setting_count; i++) {
        take_name(feed, header->settings[i].name);
        header->settings[i].value = take_signed(feed);
    }
    header->content_count = take_up_to(feed, PAWL_MAX_CONTENT);
    for (uint32_t i = 0; i < header->content_count; i++) {
        take_name(feed, header->content[i].name);
        content[i] = take_bytes(feed);
        header->content[i].size_bytes = content[i].size;
    }
}

static void take_inputs(pawl_bytes *feed, pawl_input *inputs) {
    for (uint32_t left = take_up_to(feed, PAWL_MAX_SLOTS); left > 0; left--) {
        pawl_input *input = &inputs[take_up_to(feed, PAWL_MAX_SLOTS - 1)];
        input->held = take_up_to(feed, UINT32_MAX);
        input->pressed = take_up_to(feed, UINT32_MAX);
        input->released = take_up_to(feed, UINT32_MAX);
        const uint32_t axis_count = take_up_to(feed, PAWL_MAX_AXES);
        for (uint32_t axis = 0; axis < axis_count; axis++) {
            input->axes[axis] = (int16_t)take_signed(feed);
        }
    }
}

static uint32_t take_roster(pawl_bytes *feed, pawl_roster_change *roster) {
    const uint32_t count = take_up_to(feed, PAWL_MAX_ROSTER_CHANGES);
    for (uint32_t i = 0; i < count; i++) {
        roster[i].kind = take_up_to(feed, PAWL_ROSTER_LEAVE);
        roster[i].slot = take_up_to(feed, PAWL_MAX_SLOTS);
        roster[i].player_id = (uint64_t)take_signed(feed);
        take_name(feed, roster[i].name);
        roster[i].data = take_bytes(feed);
    }
    return count;
}

static void run_record(pawl_bytes *feed, pawl_sim *sim) {
    pawl_input inputs[PAWL_MAX_SLOTS] = {{0}};
    pawl_roster_change roster[PAWL_MAX_ROSTER_CHANGES];
    pawl_command commands[PAWL_MAX_COMMANDS];
    pawl_bytes orders[PAWL_MAX_SERVER_COMMANDS];
    pawl_record record = {.tick = pawl_sim_tick(sim) + 1,
                          .inputs = inputs,
                          .roster = roster,
                          .commands = commands,
                          .server_commands = orders,
                          .slot_count = pawl_sim_setup(sim)->slot_count};
    record.step_ns = take_signed(feed);
    take_inputs(feed, inputs);
    record.roster_count = take_roster(feed, roster);
    record.command_count = take_up_to(feed, PAWL_MAX_COMMANDS);
    for (uint32_t i = 0; i < record.command_count; i++) {
        commands[i].slot = take_up_to(feed, PAWL_MAX_SLOTS);
        commands[i].id = take_up_to(feed, UINT32_MAX);
        commands[i].data = take_bytes(feed);
    }
    record.server_command_count = take_up_to(feed, PAWL_MAX_SERVER_COMMANDS);
    for (uint32_t i = 0; i < record.server_command_count; i++) {
        orders[i] = take_bytes(feed);
    }
    pawl_error error = {0};
    require(pawl_sim_step(sim, &record, &error) == PAWL_OK, error.message);
}

static pawl_sim *start_match(pawl_bytes *feed) {
    pawl_match_header header = {0};
    pawl_bytes content[PAWL_MAX_CONTENT];
    take_header(feed, &header, content);
    const pawl_game *const *game = pawl_built_in_games;
    while (*game != NULL &&
           (strcmp((*game)->name, header.game) != 0 || (*game)->version != header.game_version)) {
        game++;
    }
    require(*game != NULL, "the game of each replay, in its version");
    pawl_sim *sim = NULL;
    pawl_error error = {0};
    require(pawl_sim_create_with_content(*game, &header, content, &sim, &error) == PAWL_OK,
            error.message);
    return sim;
}

static void verify_replay(pawl_bytes *feed) {
    char name[PAWL_NAME_BYTES];
    take_name(feed, name);
    pawl_sim *sim = start_match(feed);
    digest sum = {0};
    for (uint32_t left = take_up_to(feed, UINT32_MAX); left > 0; left--) {
        run_record(feed, sim);
        const uint64_t hash = pawl_state_hash(pawl_sim_state(sim));
        char what[4 * PAWL_NAME_BYTES];
        snprintf(what, sizeof what, "the hash that %s has for tick %" PRIu64, name,
                 pawl_sim_tick(sim));
        require(hash == (uint64_t)take_signed(feed), what);
        digest_add_hash(&sum, hash);
    }
    digest_print(sum, "replays", name);
    pawl_sim_destroy(sim);
}

void verify_replays(const char *feed_path) {
    static uint8_t bytes[MAX_FEED_BYTES];
    FILE *file = fopen(feed_path, "rb");
    require(file != NULL, "the feed of replays");
    pawl_bytes feed = {bytes, fread(bytes, 1, sizeof bytes, file)};
    fclose(file);
    const uint32_t count = take_up_to(&feed, UINT32_MAX);
    require(count > 0, "a replay");
    for (uint32_t i = 0; i < count; i++) {
        verify_replay(&feed);
    }
}
