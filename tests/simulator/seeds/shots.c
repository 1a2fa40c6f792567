/* Checks that a client's presentation gets each shot once as predicted and once as settled. */
#include "tests/simulator/seeds/run.h"

#include <string.h>

/* Returns what is wrong, or NULL. A slot's shots count from 1, and again after each join. */
static const char *follow(run_shots *shots, const pawl_view_event *event) {
    const uint32_t number = (uint32_t)event->event.key;
    const uint64_t bit = UINT64_C(1) << number % 64;
    uint64_t *open = &shots->open[number / 64 % PAWL_COUNT(shots->open)];
    const bool was_open = (*open & bit) != 0;
    if (event->status == PAWL_EVENT_PREDICTED) {
        *open |= bit;
        return was_open                          ? "predicted twice"
               : number <= shots->last_confirmed ? "predicted after it was confirmed"
                                                 : NULL;
    }
    *open &= ~bit;
    if (was_open != event->was_predicted) {
        return "settled with the wrong word on whether it was predicted";
    }
    if (event->status == PAWL_EVENT_CANCELLED) {
        return NULL;
    }
    const uint32_t before = shots->last_confirmed;
    shots->last_confirmed = number;
    return before == 0 || number == 1 || number == before + 1 ? NULL : "confirmed out of turn";
}

void run_check_shots(sim_peer *peer) {
    run_member *member = run_member_of(peer);
    const pawl_view *view = pawl_client_view(peer->client);
    for (uint32_t i = 0; view != NULL && i < view->event_count; i++) {
        const pawl_view_event *event = &view->events[i];
        if (event->status == PAWL_EVENT_RESET) {
            memset(member->shots, 0, sizeof member->shots);
            continue;
        }
        const char *fault = follow(&member->shots[event->event.slot], event);
        if (fault != NULL) {
            world_fail(peer->world, "at client %u, shot %u of slot %u was %s", peer->index,
                       (uint32_t)event->event.key, event->event.slot, fault);
        }
    }
}
