/* The client's calls that move time on. */
#include "client/api/client.h"

#include "common/base/integer.h"

/* A socket that hears nothing gives way to the host's next address. The wait doubles, so that a
 * long round trip gets its turn too. */
static const int64_t first_patience_ns = 400 * PAWL_MILLISECOND_NS;
static const int64_t most_patience_ns = 3200 * PAWL_MILLISECOND_NS;

static void tend_socket(pawl_client *client, int64_t now_ns) {
    const pawl_session *session = &client->session;
    const bool is_unheard = session->phase == PAWL_SESSION_HANDSHAKE && !session->has_heard_server;
    if (!is_unheard || client->needs_new_socket) {
        client->socket_opened_ns = now_ns;
        client->socket_patience_ns = first_patience_ns;
    } else if (now_ns - client->socket_opened_ns >= client->socket_patience_ns) {
        client->socket_opened_ns = now_ns;
        client->socket_patience_ns = pawl_min_i64(client->socket_patience_ns * 2, most_patience_ns);
        client->needs_new_socket = true;
    }
    if (client->needs_new_socket) {
        client->needs_new_socket = false;
        pawl_link_reopen(client->link);
    }
}

static void pump(pawl_client *client, int64_t now_ns) {
    client->now_ns = now_ns;
    if (client->link != NULL) {
        tend_socket(client, now_ns);
        pawl_link_pump(client->link, now_ns);
    }
}

void pawl_client_receive(pawl_client *client, pawl_bytes datagram, int64_t now_ns) {
    client->now_ns = now_ns;
    pawl_session_receive(&client->session, datagram, now_ns);
}

void pawl_client_poll(pawl_client *client, int64_t now_ns) {
    pump(client, now_ns);
    pawl_session_poll(&client->session, now_ns);
}

static void prepare_view(pawl_client *client, int64_t now_ns) {
    const pawl_timeline *timeline = &client->session.timeline;
    const pawl_uplink *uplink = client->session.uplink;
    for (uint32_t i = 0; i < uplink->player_count; i++) {
        client->own_slots[i] = uplink->players[i].slot;
    }
    client->view = (pawl_view){
        .setup = pawl_sim_setup(timeline->confirmed),
        .previous = timeline->previous,
        .current = pawl_sim_state(pawl_timeline_current(timeline)),
        .confirmed = pawl_sim_state(timeline->confirmed),
        .events = timeline->events->frame,
        .own_slots = client->own_slots,
        .frame_ns = client->has_frame ? pawl_max_i64(now_ns - client->frame_at_ns, 0) : 0,
        .event_count = timeline->events->frame_count,
        .own_slot_count = uplink->player_count,
        .overstep = timeline->overstep,
    };
    client->has_frame = true;
    client->frame_at_ns = now_ns;
    pawl_viewer_blend(timeline->viewer, &client->view);
}

void pawl_client_update(pawl_client *client, int64_t now_ns) {
    pump(client, now_ns);
    pawl_session_update(&client->session, now_ns);
    if (client->def.has_view && client->session.timeline.has_state) {
        prepare_view(client, now_ns);
    }
}

int64_t pawl_client_deadline_ns(const pawl_client *client) {
    const int64_t deadline_ns = pawl_session_deadline_ns(&client->session);
    return client->link == NULL ? deadline_ns
                                : pawl_min_i64(deadline_ns, pawl_link_deadline_ns(client->link));
}

void pawl_client_wait(pawl_client *client, int64_t until_ns) {
    for (int64_t now_ns = pawl_now_ns(); now_ns < until_ns; now_ns = pawl_now_ns()) {
        pawl_client_poll(client, now_ns);
        const int64_t wake_ns = pawl_min_i64(until_ns, pawl_client_deadline_ns(client));
        const int64_t sleep_ns = pawl_max_i64(wake_ns - pawl_now_ns(), 0);
        if (client->link != NULL) {
            pawl_link_sleep(client->link, sleep_ns);
        } else {
            pawl_sleep_ns(sleep_ns);
        }
    }
}

void pawl_client_leave(pawl_client *client) {
    pawl_session_leave(&client->session);
}
