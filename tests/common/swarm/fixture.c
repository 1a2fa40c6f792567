/* A match of swarm that a test drives by hand. */
#include "tests/common/swarm/fixture.h"

#include <string.h>

enum {
    SLOTS = 3
};

swarm_fixture fixture;

const char fixture_map[] = "size 24 12\nwall 8 0 1 9\nwall 18 0 1 12\n"
                           "start 3 3\nstart 13 3\nstart 21 3\n";

pawl_result fixture_start(const char *map, int64_t units, int64_t join_seconds) {
    const pawl_game *game = &pawl_swarm_game;
    const pawl_bytes content = {(const uint8_t *)map, strlen(map)};
    pawl_match_header header;
    fixture_stop();
    pawl_match_header_init(&header, game);
    header.slot_count = SLOTS;
    header.content_count = 1;
    header.content[0] = (pawl_content_id){.name = "test.map", .size_bytes = content.size};
    cr_assert_eq(pawl_match_header_set(&header, game, "units", units, NULL), PAWL_OK);
    cr_assert_eq(pawl_match_header_set(&header, game, "join_seconds", join_seconds, NULL), PAWL_OK);
    const pawl_result result =
        pawl_sim_create_with_content(game, &header, &content, &fixture.sim, &fixture.error);
    if (result == PAWL_OK) {
        fixture.world = swarm_open(pawl_sim_state(fixture.sim));
        cr_assert_eq(pawl_synctest_create(game, &header, &content, 2, &fixture.synctest, NULL),
                     PAWL_OK);
    }
    return result;
}

void fixture_stop(void) {
    pawl_synctest_destroy(fixture.synctest);
    pawl_sim_destroy(fixture.sim);
    fixture = (swarm_fixture){0};
}

void fixture_step(pawl_record record) {
    pawl_input inputs[SLOTS] = {{0}};
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        inputs[slot].pressed = inputs[slot].released = fixture.pausing_slots >> slot & 1;
    }
    fixture.pausing_slots = 0;
    record.tick = pawl_sim_tick(fixture.sim) + 1;
    record.step_ns = pawl_tick_step_ns(pawl_swarm_game.tick_rate);
    record.inputs = inputs;
    record.slot_count = SLOTS;
    pawl_error error = {0};
    if (pawl_sim_step(fixture.sim, &record, &error) != PAWL_OK ||
        (fixture.synctest != NULL &&
         pawl_synctest_step(fixture.synctest, &record, &error) != PAWL_OK)) {
        cr_assert_fail("%s", error.message);
    }
}

void fixture_run(uint32_t ticks) {
    for (uint32_t i = 0; i < ticks; i++) {
        fixture_step((pawl_record){0});
    }
}

void fixture_roster(pawl_roster_kind kind, uint32_t slot) {
    const pawl_roster_change join = {kind, slot, slot + 1, "player", {0}};
    const pawl_roster_change other = {.kind = kind, .slot = slot};
    fixture_step(
        (pawl_record){.roster = kind == PAWL_ROSTER_JOIN ? &join : &other, .roster_count = 1});
}

bool fixture_send(uint32_t slot, pawl_bytes bytes) {
    const pawl_player *player = pawl_state_player(pawl_sim_state(fixture.sim), slot);
    const pawl_command command = {slot, player->last_command_id + 1, bytes};
    fixture_step((pawl_record){.commands = &command, .command_count = 1});
    return !pawl_player_was_rejected(player, command.id);
}

bool fixture_order(uint32_t slot, const char *text) {
    uint8_t bytes[PAWL_MAX_COMMAND_BYTES];
    uint32_t size = 0;
    cr_assert_eq(pawl_swarm_game.parse_command(text, bytes, &size, &fixture.error), PAWL_OK, "%s",
                 fixture.error.message);
    return fixture_send(slot, (pawl_bytes){bytes, size});
}
