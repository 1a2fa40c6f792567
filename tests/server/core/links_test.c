/* What the server reports of a player's link, presses and parting. */
#include "server/core/core.h"
#include "tests/server/core/bench.h"

#include <string.h>

typedef struct tally {
    uint32_t counts[PAWL_SERVER_EXPIRED_PRESS + 1];
    pawl_server_event last[PAWL_SERVER_EXPIRED_PRESS + 1];
    char causes[PAWL_ROSTER_LEAVE + 1][PAWL_MAX_MESSAGE_BYTES];
} tally;

typedef struct watched_bench {
    bench bench;
    tally seen;
} watched_bench;

static void count_event(void *user, const pawl_server_event *event) {
    tally *seen = &((watched_bench *)user)->seen;
    seen->counts[event->kind]++;
    seen->last[event->kind] = *event;
    if (event->cause != NULL) {
        snprintf(seen->causes[event->change->kind], sizeof seen->causes[0], "%s", event->cause);
    }
}

static bench_guest *open_match(watched_bench *self) {
    pawl_server_def def = pawl_server_default_def();
    def.game = &tally_game;
    def.grace_ns = PAWL_SECOND_NS;
    bench_serve(&self->bench, def);
    self->bench.server->def.on_event = count_event;
    bench_guest *guest = bench_join(&self->bench, PLAYERS("Ada"));
    bench_run(&self->bench, 3500);
    return guest;
}

/* The client goes on, and what it sends is lost. */
static void cut_off(watched_bench *self, int64_t milliseconds) {
    pawl_connection *connection = self->bench.server->connections[0];
    self->bench.server->connections[0] = NULL;
    bench_run(&self->bench, milliseconds);
    self->bench.server->connections[0] = connection;
}

static void tap(bench_guest *guest, uint32_t button) {
    pawl_client_set_button(guest->client, 0, button, true);
    pawl_client_set_button(guest->client, 0, button, false);
}

Test(links, a_press_is_on_time_late_or_expired) {
    watched_bench self = {0};
    bench_guest *guest = open_match(&self);
    cr_assert_eq(self.seen.counts[PAWL_SERVER_LINK], 3);
    const int64_t outages_ms[] = {0, 300, 900};
    for (uint32_t i = 0; i < PAWL_COUNT(outages_ms); i++) {
        tap(guest, i == 2 ? TALLY_DASH : TALLY_FIRE);
        cut_off(&self, outages_ms[i]);
        bench_run(&self.bench, 5000);
        cr_assert_eq(self.seen.counts[PAWL_SERVER_LATE_PRESS], i > 0);
        cr_assert_eq(self.seen.counts[PAWL_SERVER_EXPIRED_PRESS], i > 1);
    }
    const pawl_server_event *late = &self.seen.last[PAWL_SERVER_LATE_PRESS];
    cr_assert_eq(late->buttons, 1U << TALLY_FIRE);
    cr_assert(late->late_ns > 200 * PAWL_MILLISECOND_NS &&
              late->late_ns < 350 * PAWL_MILLISECOND_NS);
    cr_assert_eq(self.seen.last[PAWL_SERVER_EXPIRED_PRESS].buttons, 1U << TALLY_DASH);
    bench_close(&self.bench);
}

Test(links, a_flood_of_misses_makes_a_bounded_number_of_events) {
    watched_bench self = {0};
    bench_guest *guest = open_match(&self);
    for (int i = 0; i < 90; i++) {
        tap(guest, TALLY_FIRE);
        cut_off(&self, 17);
    }
    bench_run(&self.bench, 3000);
    const uint32_t events = self.seen.counts[PAWL_SERVER_EXPIRED_PRESS];
    cr_assert_gt(pawl_server_get_stats(self.bench.server)->inputs_expired, events);
    cr_assert_eq(events, PAWL_SEAT_MAX_MISSES + 1);
    bench_close(&self.bench);
}

Test(links, silence_and_the_end_of_grace_are_named) {
    watched_bench self = {0};
    open_match(&self);
    bench_kill_guests(&self.bench);
    bench_run(&self.bench, 2000 + PAWL_SILENCE_NS / PAWL_MILLISECOND_NS);
    cr_assert_str_eq(self.seen.causes[PAWL_ROSTER_DROP], "the client fell silent");
    cr_assert_str_eq(self.seen.causes[PAWL_ROSTER_LEAVE], "the grace period ran out");
    bench_close(&self.bench);
}

Test(links, a_removal_says_why) {
    watched_bench self = {0};
    open_match(&self);
    pawl_connection_refuse(self.bench.server->connections[0],
                           &(pawl_error){PAWL_ERROR_REFUSED, "too slow"}, self.bench.now_ns);
    bench_run(&self.bench, 100);
    cr_assert_str_eq(self.seen.causes[PAWL_ROSTER_LEAVE], "removed: too slow");
    bench_close(&self.bench);
}
