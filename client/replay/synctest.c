/* pawl-replay synctest: feeds a replay's records to the sync test. */
#include "client/replay/command.h"
#include "client/replay/walk.h"

#include <pawl/synctest.h>

#include <inttypes.h>

static uint32_t listed_count(const pawl_synctest_report *report) {
    return report->difference_count < PAWL_SYNCTEST_MAX_DIFFERENCES
               ? (uint32_t)report->difference_count
               : PAWL_SYNCTEST_MAX_DIFFERENCES;
}

static void print_mismatch(const pawl_synctest_report *report) {
    printf("Tick %" PRIu64 " differs when it is repeated from tick %" PRIu64 ":\n", report->tick,
           report->restored_tick);
    for (uint32_t i = 0; i < listed_count(report); i++) {
        const pawl_difference *difference = &report->differences[i];
        printf("  %s: %s against %s\n", difference->path, difference->first, difference->second);
    }
    if (report->difference_count > listed_count(report)) {
        printf("  and %" PRIu64 " more\n", report->difference_count - listed_count(report));
    }
}

static void print_outcome(const pawl_replay_request *request, const pawl_synctest *test,
                          const pawl_replay_walk *walk) {
    if (pawl_synctest_mismatch(test) != NULL) {
        print_mismatch(pawl_synctest_mismatch(test));
    } else if (walk->result == PAWL_OK) {
        printf("Ticks %" PRIu64 " to %" PRIu64 " repeat exactly.%s\n", request->info->start_tick,
               walk->last.tick,
               pawl_replay_walk_is_complete(walk) ? "" : " The replay is incomplete.");
    }
}

static void add_outcome(cJSON *summary, const pawl_synctest *test, const pawl_replay_walk *walk) {
    const pawl_sim *sim = pawl_synctest_sim(test);
    const pawl_synctest_report *report = pawl_synctest_mismatch(test);
    pawl_json_add_u64(summary, "ticks", pawl_sim_tick(sim));
    pawl_json_add_hash(summary, "hash", pawl_state_hash(pawl_sim_state(sim)));
    if (report == NULL) {
        pawl_json_add_bool(summary, "complete", pawl_replay_walk_is_complete(walk));
        pawl_json_add_null(summary, "first_bad_tick");
        return;
    }
    pawl_json_add_u64(summary, "first_bad_tick", report->tick);
    cJSON *fields = pawl_json_add_array(summary, "fields");
    for (uint32_t i = 0; i < listed_count(report); i++) {
        cJSON *field = pawl_json_add_object(fields, NULL);
        pawl_json_add_string(field, "path", report->differences[i].path);
        pawl_json_add_string(field, "first", report->differences[i].first);
        pawl_json_add_string(field, "second", report->differences[i].second);
    }
}

static pawl_result load_start(const pawl_replay_request *request, pawl_synctest *test,
                              pawl_error *error) {
    if (request->info->start_tick == 0) {
        return PAWL_OK;
    }
    pawl_bytes snapshot;
    const pawl_result result =
        pawl_replay_read_snapshot(request->reader, pawl_synctest_sim(test), &snapshot, error);
    return result == PAWL_OK ? pawl_synctest_load(test, snapshot, error) : result;
}

pawl_result pawl_replay_run_synctest(const pawl_replay_request *request, pawl_error *error) {
    pawl_synctest *test = NULL;
    const pawl_result result =
        pawl_synctest_create(request->game, &request->info->header,
                             pawl_content_get_bytes(pawl_replay_get_content(request->reader)),
                             request->rollback_ticks, &test, error);
    if (result != PAWL_OK) {
        return result;
    }
    pawl_replay_walk walk = pawl_replay_walk_start(request->reader);
    walk.result = load_start(request, test, error);
    const pawl_record *record = NULL;
    while (walk.result == PAWL_OK && (record = pawl_replay_walk_next(&walk, error)) != NULL) {
        walk.result = pawl_synctest_step(test, record, error);
    }
    if (request->summary != NULL) {
        add_outcome(request->summary, test, &walk);
    } else {
        print_outcome(request, test, &walk);
    }
    pawl_synctest_destroy(test);
    /* A game that refuses a state of its own making has failed the test; the file is not bad. */
    return walk.result == PAWL_ERROR_GAME && record != NULL ? PAWL_ERROR_MISMATCH : walk.result;
}
