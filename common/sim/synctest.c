/* Runs a match twice, once straight and once with rollbacks, and compares every tick. */
#include <pawl/synctest.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A tick's record, with room for all that it points to, and the state after it. */
typedef struct kept_tick {
    pawl_state *state;
    pawl_record record;
    pawl_input inputs[PAWL_MAX_SLOTS];
    pawl_roster_change roster[PAWL_MAX_ROSTER_CHANGES];
    pawl_command commands[PAWL_MAX_COMMANDS];
    pawl_bytes server_commands[PAWL_MAX_SERVER_COMMANDS];
    uint8_t bytes[PAWL_MAX_ROSTER_CHANGES * PAWL_MAX_JOIN_DATA_BYTES +
                  PAWL_MAX_RECORD_COMMAND_BYTES + PAWL_MAX_COMMAND_BYTES];
} kept_tick;

struct pawl_synctest {
    pawl_sim *straight;
    pawl_sim *repeat;
    uint64_t start_tick;
    uint32_t rollback_ticks;
    pawl_synctest_report report;
    kept_tick ring[]; /* the last rollback_ticks + 1 */
};

static const pawl_field event_fields[] = {
    PAWL_UNSIGNED(pawl_event, key),
    PAWL_UNSIGNED(pawl_event, type),
    PAWL_UNSIGNED(pawl_event, slot),
    PAWL_FIELD(pawl_event, values, PAWL_FIELD_SIGNED, PAWL_EVENT_VALUES, 0, NULL),
};
static const pawl_type event_type = PAWL_TYPE(pawl_event, event_fields);

/* One tick's events, dressed as a state so that they can be diffed. */
typedef struct event_list {
    pawl_state state;
    pawl_array array;
    pawl_event events[PAWL_MAX_EVENTS];
} event_list;

static kept_tick *kept_at(pawl_synctest *test, uint64_t tick) {
    return &test->ring[tick % (test->rollback_ticks + 1)];
}

static pawl_bytes keep_bytes(pawl_bytes bytes, uint8_t **next) {
    const pawl_bytes copy = {*next, bytes.size};
    if (bytes.size > 0) {
        memcpy(*next, bytes.data, bytes.size);
    }
    *next += bytes.size;
    return copy;
}

/* The sim has accepted the record, so it is within the limits. */
static void keep_record(kept_tick *kept, const pawl_record *record) {
    uint8_t *next = kept->bytes;
    memcpy(kept->inputs, record->inputs, record->slot_count * sizeof(pawl_input));
    for (uint32_t i = 0; i < record->roster_count; i++) {
        kept->roster[i] = record->roster[i];
        kept->roster[i].data = keep_bytes(record->roster[i].data, &next);
    }
    for (uint32_t i = 0; i < record->command_count; i++) {
        kept->commands[i] = record->commands[i];
        kept->commands[i].data = keep_bytes(record->commands[i].data, &next);
    }
    for (uint32_t i = 0; i < record->server_command_count; i++) {
        kept->server_commands[i] = keep_bytes(record->server_commands[i], &next);
    }
    kept->record = *record;
    kept->record.server_commands = kept->server_commands;
    kept->record.inputs = kept->inputs;
    kept->record.roster = kept->roster;
    kept->record.commands = kept->commands;
}

static bool compare(pawl_synctest *test, const pawl_state *straight, const pawl_state *repeat,
                    uint64_t tick, uint64_t restored_tick) {
    pawl_synctest_report *report = &test->report;
    report->tick = tick;
    report->restored_tick = restored_tick;
    report->difference_count =
        pawl_state_diff(straight, repeat, report->differences, PAWL_SYNCTEST_MAX_DIFFERENCES);
    return report->difference_count == 0;
}

static void list_events(const pawl_sim *sim, event_list *list) {
    static const pawl_layout layout = {.arrays = {{"events", &event_type, PAWL_MAX_EVENTS, 0}},
                                       .array_count = 1};
    uint32_t count = 0;
    const pawl_event *events = pawl_sim_events(sim, &count);
    memcpy(list->events, events, count * sizeof *events);
    list->array = (pawl_array){list->events, count, PAWL_MAX_EVENTS, sizeof *events, 0};
    list->state = (pawl_state){.arrays = &list->array, .layout = &layout};
}

static bool compare_events(pawl_synctest *test, uint64_t restored_tick) {
    event_list straight;
    event_list repeat;
    list_events(test->straight, &straight);
    list_events(test->repeat, &repeat);
    return compare(test, &straight.state, &repeat.state, pawl_sim_tick(test->straight),
                   restored_tick);
}

/* Restores an earlier state and runs up to the present. Returns whether all came out the same. */
static bool repeat_from(pawl_synctest *test, uint64_t restored_tick, bool wipes_scratch) {
    pawl_sim_restore(test->repeat, kept_at(test, restored_tick)->state);
    if (wipes_scratch) {
        pawl_state_wipe_scratch(pawl_sim_edit_state(test->repeat));
    }
    for (uint64_t tick = restored_tick + 1; tick <= pawl_sim_tick(test->straight); tick++) {
        const kept_tick *kept = kept_at(test, tick);
        /* The record was accepted after this very state. A refusal would show as another tick. */
        (void)pawl_sim_step(test->repeat, &kept->record, NULL);
        if (!compare(test, kept->state, pawl_sim_state(test->repeat), tick, restored_tick)) {
            return false;
        }
    }
    return compare_events(test, restored_tick);
}

static void start(pawl_synctest *test) {
    test->start_tick = pawl_sim_tick(test->straight);
    test->report.difference_count = 0;
    pawl_state_copy(kept_at(test, test->start_tick)->state, pawl_sim_state(test->straight));
}

static pawl_result make_parts(pawl_synctest *test, const pawl_game *game,
                              const pawl_match_header *header, const pawl_bytes *content,
                              pawl_error *error) {
    pawl_result result =
        pawl_sim_create_with_content(game, header, content, &test->straight, error);
    if (result == PAWL_OK) {
        result = pawl_sim_create_with_content(game, header, content, &test->repeat, error);
    }
    for (uint32_t i = 0; result == PAWL_OK && i <= test->rollback_ticks; i++) {
        result = pawl_state_create(pawl_sim_state(test->straight)->layout, false,
                                   &test->ring[i].state, error);
    }
    return result;
}

pawl_result pawl_synctest_create(const pawl_game *game, const pawl_match_header *header,
                                 const pawl_bytes *content, uint32_t rollback_ticks,
                                 pawl_synctest **test, pawl_error *error) {
    *test = NULL;
    if (rollback_ticks < 1 || rollback_ticks > PAWL_SYNCTEST_MAX_ROLLBACK_TICKS) {
        return pawl_fail(error, PAWL_ERROR_RANGE, "a sync test rolls back 1 to %d ticks, not %u",
                         PAWL_SYNCTEST_MAX_ROLLBACK_TICKS, rollback_ticks);
    }
    pawl_synctest *made = calloc(1, sizeof *made + (rollback_ticks + 1) * sizeof(kept_tick));
    if (made == NULL) {
        return pawl_fail(error, PAWL_ERROR_MEMORY, "no memory for a sync test");
    }
    made->rollback_ticks = rollback_ticks;
    const pawl_result result = make_parts(made, game, header, content, error);
    if (result != PAWL_OK) {
        pawl_synctest_destroy(made);
        return result;
    }
    start(made);
    compare(made, pawl_sim_state(made->straight), pawl_sim_state(made->repeat), 0, 0);
    *test = made;
    return PAWL_OK;
}

void pawl_synctest_destroy(pawl_synctest *test) {
    if (test == NULL) {
        return;
    }
    for (uint32_t i = 0; i <= test->rollback_ticks; i++) {
        pawl_state_destroy(test->ring[i].state);
    }
    pawl_sim_destroy(test->straight);
    pawl_sim_destroy(test->repeat);
    free(test);
}

pawl_result pawl_synctest_load(pawl_synctest *test, pawl_bytes snapshot, pawl_error *error) {
    const pawl_result result = pawl_sim_load(test->straight, snapshot, error);
    if (result == PAWL_OK) {
        start(test);
    }
    return result;
}

static pawl_result fail_with_report(const pawl_synctest_report *report, pawl_error *error) {
    const pawl_difference *first = &report->differences[0];
    return pawl_fail(error, PAWL_ERROR_MISMATCH,
                     "tick %" PRIu64 " differs when it runs again: %s: %s against %s", report->tick,
                     first->path, first->first, first->second);
}

static pawl_result check_own_state(const pawl_sim *sim, pawl_error *error) {
    pawl_error cause = {.message = "no reason given"};
    if (pawl_sim_game(sim)->check(pawl_sim_state(sim), pawl_sim_setup(sim), &cause) != PAWL_OK) {
        return pawl_fail(error, PAWL_ERROR_GAME,
                         "the game refuses its own state of tick %" PRIu64 ": %s",
                         pawl_sim_tick(sim), cause.message);
    }
    return PAWL_OK;
}

pawl_result pawl_synctest_step(pawl_synctest *test, const pawl_record *record, pawl_error *error) {
    if (pawl_synctest_mismatch(test) != NULL) {
        return fail_with_report(&test->report, error);
    }
    const pawl_result result = pawl_sim_step(test->straight, record, error);
    if (result != PAWL_OK) {
        return result;
    }
    const uint64_t tick = record->tick;
    keep_record(kept_at(test, tick), record);
    pawl_state_copy(kept_at(test, tick)->state, pawl_sim_state(test->straight));
    const uint64_t oldest_tick = tick - test->start_tick > test->rollback_ticks
                                     ? tick - test->rollback_ticks
                                     : test->start_tick;
    /* The second repeat finds a scratch from the future, as after a client's rollback. */
    if (!repeat_from(test, tick - 1, true) || !repeat_from(test, oldest_tick, false)) {
        return fail_with_report(&test->report, error);
    }
    return check_own_state(test->repeat, error);
}

const pawl_synctest_report *pawl_synctest_mismatch(const pawl_synctest *test) {
    return test->report.difference_count > 0 ? &test->report : NULL;
}

const pawl_sim *pawl_synctest_sim(const pawl_synctest *test) {
    return test->straight;
}
