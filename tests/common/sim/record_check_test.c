/* Records that do not fit their match are named, and change nothing. */
#include "tests/common/sim/fixture.h"

/* Slots 0 to 8 are present and slot 9 has dropped. Slot 0 holds fire, and has sent one command. */
static pawl_sim *make_match(draft *next) {
    pawl_sim *sim = make_sim(&tally_game);
    draft_next(next, sim);
    for (uint32_t slot = 0; slot < 10; slot++) {
        draft_change(next, PAWL_ROSTER_JOIN, slot);
    }
    draft_change(next, PAWL_ROSTER_DROP, 9);
    next->inputs[0] = (pawl_input){.held = FIRE, .pressed = FIRE};
    draft_command(next, 0, 1, 1);
    run(sim, next);
    return sim;
}

/* Also starts the record afresh. */
static void assert_refused(pawl_sim *sim, draft *next, const char *words) {
    const uint64_t hash = pawl_state_hash(pawl_sim_state(sim));
    pawl_error error;
    cr_assert_eq(pawl_sim_step(sim, &next->record, &error), PAWL_ERROR_MALFORMED, "%s", words);
    ASSERT_SAYS(error, words);
    cr_assert_eq(pawl_state_hash(pawl_sim_state(sim)), hash);
    draft_next(next, sim);
}

Test(record, must_have_the_next_tick_the_slots_and_a_sane_step) {
    draft next;
    pawl_sim *sim = make_match(&next);
    next.record.tick = 1;
    assert_refused(sim, &next, "tick 1 cannot follow tick 1");
    next.record.tick = 3;
    assert_refused(sim, &next, "tick 3 cannot follow tick 1");
    next.record.slot_count--;
    assert_refused(sim, &next, "number of slots");
    next.record.step_ns = -1;
    assert_refused(sim, &next, "0 to 1 s");
    next.record.step_ns = PAWL_SECOND_NS + 1;
    assert_refused(sim, &next, "0 to 1 s");
    next.record.inputs = NULL;
    assert_refused(sim, &next, "lacks a list");
    next.record.step_ns = 0;
    run(sim, &next);
    next.record.step_ns = PAWL_SECOND_NS;
    run(sim, &next);
    pawl_sim_destroy(sim);
}

Test(record, allows_five_of_the_twelve_roster_transitions) {
    const uint32_t slots[] = {12, 1, 9}; /* absent, present and dropped */
    const bool is_allowed[3][4] = {
        {true, false, false, false}, {false, true, false, true}, {false, false, true, true}};
    for (uint32_t i = 0; i < 12; i++) {
        draft next;
        pawl_sim *sim = make_match(&next);
        draft_change(&next, (pawl_roster_kind)(i % 4), slots[i / 4]);
        cr_assert_eq(pawl_sim_step(sim, &next.record, NULL) == PAWL_OK, is_allowed[i / 4][i % 4]);
        pawl_sim_destroy(sim);
    }
}

Test(record, bad_roster_changes_are_refused) {
    static const uint8_t data[PAWL_MAX_JOIN_DATA_BYTES + 1] = {0};
    draft next;
    pawl_sim *sim = make_match(&next);
    draft_change(&next, PAWL_ROSTER_JOIN, SLOT_COUNT);
    assert_refused(sim, &next, "slot 16 does not exist");
    draft_change(&next, PAWL_ROSTER_JOIN, 12);
    draft_change(&next, PAWL_ROSTER_JOIN, 12);
    assert_refused(sim, &next, "tick 2, slot 12 is joined but already taken");
    draft_change(&next, PAWL_ROSTER_DROP, 1)->kind = 4;
    assert_refused(sim, &next, "no known kind");
    draft_change(&next, PAWL_ROSTER_DROP, 1)->player_id = 4;
    assert_refused(sim, &next, "no join");
    draft_change(&next, PAWL_ROSTER_JOIN, 12)->name[1] = '\n';
    assert_refused(sim, &next, "name");
    memset(draft_change(&next, PAWL_ROSTER_JOIN, 12)->name, 'a', PAWL_NAME_BYTES);
    assert_refused(sim, &next, "name");
    draft_change(&next, PAWL_ROSTER_JOIN, 12)->data = (pawl_bytes){data, sizeof data};
    assert_refused(sim, &next, "too much data");
    draft_change(&next, PAWL_ROSTER_JOIN, 12)->data = (pawl_bytes){data, sizeof data - 1};
    run(sim, &next);
    pawl_sim_destroy(sim);
}

Test(record, impossible_inputs_are_refused) {
    draft next;
    pawl_sim *sim = make_match(&next);
    next.inputs[15].axes[TALLY_AIM] = 1;
    assert_refused(sim, &next, "slot 15 has input but is empty");
    draft_change(&next, PAWL_ROSTER_LEAVE, 0);
    next.inputs[0] = (pawl_input){.released = FIRE};
    assert_refused(sim, &next, "slot 0 has input but is empty");
    next.inputs[0].pressed = FIRE;
    assert_refused(sim, &next, "do not follow");
    next.inputs[0].held = 0;
    assert_refused(sim, &next, "do not follow");
    next.inputs[1] = (pawl_input){.pressed = 4, .released = 4};
    assert_refused(sim, &next, "does not declare");
    next.inputs[1].axes[TALLY_AXIS_COUNT] = 1;
    assert_refused(sim, &next, "does not declare");
    pawl_sim_destroy(sim);
}

Test(record, commands_come_once_in_order_and_from_players) {
    draft next;
    pawl_sim *sim = make_match(&next);
    draft_command(&next, 0, 1, 1);
    assert_refused(sim, &next, "id is not the next");
    draft_command(&next, 0, 2, 1);
    draft_command(&next, 0, 4, 1);
    assert_refused(sim, &next, "id is not the next");
    draft_command(&next, 1, 1, 1);
    draft_command(&next, 0, 2, 1);
    assert_refused(sim, &next, "higher slot");
    draft_command(&next, 12, 1, 1);
    assert_refused(sim, &next, "no player");
    draft_command(&next, PAWL_NO_SLOT, 1, 1);
    assert_refused(sim, &next, "no player");
    draft_change(&next, PAWL_ROSTER_LEAVE, 1);
    draft_command(&next, 1, 1, 1);
    assert_refused(sim, &next, "no player");
    draft_command(&next, 0, 2, 1);
    draft_command(&next, 9, 1, 1);
    run(sim, &next);
    pawl_sim_destroy(sim);
}

Test(record, commands_keep_to_both_byte_budgets) {
    draft next;
    pawl_sim *sim = make_match(&next);
    draft_command(&next, 1, 1, PAWL_MAX_COMMAND_BYTES);
    draft_command(&next, 1, 2, 1);
    assert_refused(sim, &next, "than a slot may");
    for (uint32_t slot = 1; slot <= 8; slot++) {
        draft_command(&next, slot, 1, PAWL_MAX_COMMAND_BYTES);
    }
    draft_command(&next, 9, 1, 1);
    cr_assert_eq(pawl_sim_step(sim, &next.record, NULL), PAWL_ERROR_MALFORMED);
    next.record.command_count--;
    run(sim, &next);
    pawl_sim_destroy(sim);
}

Test(record, lists_may_reach_their_limits_and_no_further) {
    draft next;
    pawl_sim *sim = make_match(&next);
    for (uint32_t i = 0; i <= PAWL_MAX_ROSTER_CHANGES; i++) {
        draft_change(&next, i % 2 == 0 ? PAWL_ROSTER_DROP : PAWL_ROSTER_RESUME, 1);
    }
    cr_assert_eq(pawl_sim_step(sim, &next.record, NULL), PAWL_ERROR_MALFORMED);
    next.record.roster_count--;
    for (uint32_t i = 0; i <= PAWL_MAX_COMMANDS; i++) {
        draft_command(&next, 1, i + 1, 1);
    }
    cr_assert_eq(pawl_sim_step(sim, &next.record, NULL), PAWL_ERROR_MALFORMED);
    next.record.command_count--;
    run(sim, &next);
    pawl_sim_destroy(sim);
}

Test(name, is_plain_text_of_1_to_31_bytes) {
    pawl_error error;
    cr_assert_eq(pawl_name_check("a name", "Zo\xC3\xAB ../1234567890123456789012\"", NULL),
                 PAWL_OK);
    cr_assert_eq(pawl_name_check("the room", "12345678901234567890123456789012", &error),
                 PAWL_ERROR_RANGE);
    cr_assert_str_eq(error.message, "the room is longer than 31 bytes");
    cr_assert_eq(pawl_name_check("a name", "", NULL), PAWL_ERROR_ARGUMENT);
    cr_assert_eq(pawl_name_check("a name", NULL, NULL), PAWL_ERROR_ARGUMENT);
    cr_assert_eq(pawl_name_check("a name", "a\x1B", NULL), PAWL_ERROR_MALFORMED);
}
