/* Sharing one thread among rooms. Of those that have a tick due, the ones that have had the least
 * time go first, so a room that cannot keep up gets only what the others leave, or an equal share.
 */
#include "server/core/core.h"

enum {
    SMOOTHING_TICKS = 16
};

static const int64_t overrun_report_interval_ns = 10 * PAWL_SECOND_NS;

int64_t pawl_server_read_clock(const pawl_server *server, int64_t now_ns) {
    const pawl_server_def *def = &server->def;
    return def->clock_ns != NULL ? pawl_max_i64(def->clock_ns(def->user), now_ns) : now_ns;
}

void pawl_turns_count_step(pawl_venue *venue, int64_t step_ns, int64_t now_ns) {
    pawl_server *server = venue->server;
    pawl_server_measure(server, PAWL_MEASURE_STEP_TIME, step_ns);
    venue->step_ns += (step_ns - venue->step_ns) / (venue->step_ns > 0 ? SMOOTHING_TICKS : 1);
    venue->longest_step_ns = pawl_max_i64(venue->longest_step_ns, step_ns);
    if (step_ns <= pawl_tick_step_ns(venue->room.rate)) {
        return;
    }
    server->stats.overruns++;
    if (venue->overruns++ == 0 || now_ns >= venue->next_overrun_report_ns) {
        venue->next_overrun_report_ns = now_ns + overrun_report_interval_ns;
        pawl_server_emit(server, &(pawl_server_event){.kind = PAWL_SERVER_OVERRUN,
                                                      .room_index = venue->index,
                                                      .sim = venue->room.sim,
                                                      .tick = pawl_sim_tick(venue->room.sim),
                                                      .step_ns = step_ns,
                                                      .overruns = venue->overruns});
    }
}

static bool is_due(const pawl_venue *venue, int64_t now_ns) {
    return venue != NULL && venue->phase == PAWL_VENUE_RUNNING && venue->deadline_ns <= now_ns;
}

/* A room saves up no time while it has nothing to do. */
static void find_least_used(pawl_server *server, int64_t now_ns) {
    int64_t least_ns = INT64_MAX;
    for (uint32_t i = 0; i < server->venue_end; i++) {
        pawl_venue *venue = server->venues[i];
        if (is_due(venue, now_ns)) {
            venue->used_ns = pawl_max_i64(venue->used_ns, server->least_used_ns);
            least_ns = pawl_min_i64(least_ns, venue->used_ns);
        }
    }
    server->least_used_ns = least_ns != INT64_MAX ? least_ns : server->least_used_ns;
}

int64_t pawl_turns_run(pawl_server *server, int64_t now_ns) {
    find_least_used(server, now_ns);
    int64_t clock_ns = pawl_server_read_clock(server, now_ns);
    for (uint32_t i = 0; i < server->venue_end; i++) {
        pawl_venue *venue = server->venues[i];
        if (is_due(venue, now_ns) && venue->used_ns <= server->least_used_ns + PAWL_TURN_NS) {
            const int64_t start_ns = clock_ns;
            pawl_match_run_due_ticks(venue, now_ns, start_ns);
            clock_ns = pawl_server_read_clock(server, start_ns);
            venue->used_ns += clock_ns - start_ns;
        }
    }
    return clock_ns;
}
