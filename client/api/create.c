/* Making and destroying a client, and wiring its session to a transport. */
#include "client/api/client.h"

#include "common/base/def.h"

#include <stdlib.h>

static const pawl_client_def default_def = {
    .struct_size = sizeof(pawl_client_def),
    .room = "main",
    .player_count = 1,
    .predict_ticks = PAWL_PREDICT_AUTO,
    .has_view = true,
    .simulates = true,
    .connect_timeout_ns = 5 * PAWL_SECOND_NS,
    .reconnect_timeout_ns = 30 * PAWL_SECOND_NS,
};

void pawl_client_def_init(pawl_client_def *def, size_t struct_size) {
    pawl_def_init(def, struct_size, &default_def, sizeof default_def);
}

static void send_datagram(void *user, pawl_bytes datagram) {
    const pawl_client *client = user;
    if (client->link != NULL) {
        pawl_link_send(client->link, datagram, client->now_ns);
    } else {
        client->def.send(client->def.user, datagram);
    }
}

static void receive_datagram(void *client, pawl_bytes datagram, int64_t now_ns) {
    pawl_client_receive(client, datagram, now_ns);
}

static void forward_event(void *user, const pawl_client_event *event) {
    pawl_client *client = user;
    client->needs_new_socket |= event->kind == PAWL_CLIENT_DROPPED;
    if (client->def.on_event != NULL) {
        client->def.on_event(client->def.user, event);
    }
}

static pawl_result set_up(pawl_client *client, pawl_error *error) {
    const pawl_client_def *def = &client->def;
    if ((def->address == NULL) == (def->send == NULL)) {
        return pawl_fail(error, PAWL_ERROR_ARGUMENT,
                         "a client needs either an address or a way to send");
    }
    for (uint32_t i = 0; i < PAWL_COUNT(client->handles); i++) {
        client->handles[i] = (pawl_player_handle){client, i};
    }
    pawl_client_def session_def = *def;
    session_def.user = client;
    session_def.send = send_datagram;
    session_def.on_event = forward_event;
    const pawl_result result = pawl_session_init(&client->session, &session_def, error);
    if (result != PAWL_OK || def->address == NULL) {
        return result;
    }
    const pawl_link_def link_def = {def->address, def->link_faults, NULL, client, receive_datagram};
    return pawl_link_create(&link_def, &client->link, error);
}

pawl_result pawl_client_create(const pawl_client_def *def, pawl_client **client,
                               pawl_error *error) {
    *client = calloc(1, sizeof **client);
    if (*client == NULL) {
        return pawl_fail(error, PAWL_ERROR_MEMORY, "no memory for a client");
    }
    (*client)->def = default_def;
    pawl_result result = pawl_def_read(&(*client)->def, sizeof *def, def, error);
    if (result == PAWL_OK) {
        result = set_up(*client, error);
    }
    if (result != PAWL_OK) {
        pawl_client_destroy(*client);
        *client = NULL;
    }
    return result;
}

void pawl_client_destroy(pawl_client *client) {
    if (client != NULL) {
        client->def.on_event = NULL;
        pawl_session_close(&client->session, NULL, client->now_ns);
        pawl_link_destroy(client->link);
        pawl_session_free(&client->session);
        free(client);
    }
}
