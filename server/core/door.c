/* Answering hellos. Nothing is kept for a sender until a cookie has proved its address. */
#include "server/core/core.h"

#include "proto/packet/entropy.h"

#include <stdlib.h>
#include <string.h>

typedef struct visitor {
    const pawl_address *address;
    pawl_hello hello;
} visitor;

/* What the table of connections says about a visitor. */
typedef struct survey {
    pawl_connection *own;
    uint32_t same_host_count;
    uint32_t free_index;
} survey;

static void answer(pawl_server *server, const visitor *from, pawl_datagram_kind kind,
                   const uint8_t *body) {
    uint8_t storage[PAWL_HELLO_BYTES];
    pawl_buffer datagram = pawl_buffer_over(storage, sizeof storage);
    pawl_answer_write(&datagram, &from->hello, (pawl_answer){kind, body});
    pawl_server_send(server, from->address, pawl_buffer_bytes(&datagram));
}

static void deny(pawl_server *server, const visitor *from, pawl_denial denial) {
    const uint8_t body[] = {(uint8_t)denial, PAWL_PROTOCOL_VERSION};
    answer(server, from, PAWL_DATAGRAM_DENY, body);
}

static survey survey_connections(const pawl_server *server, const visitor *from) {
    survey found = {.free_index = server->connection_end};
    for (uint32_t i = server->connection_end; i-- > 0;) {
        pawl_connection *other = server->connections[i];
        if (other == NULL) {
            found.free_index = i;
        } else if (other->address.family == from->address->family &&
                   memcmp(other->address.host, from->address->host, sizeof other->address.host) ==
                       0) {
            found.same_host_count++;
            if (memcmp(other->hello_key, from->hello.key, PAWL_KEY_BYTES) == 0) {
                found.own = other;
            }
        }
    }
    return found;
}

static pawl_connection *open_connection(pawl_server *server, const visitor *from, uint32_t index,
                                        int64_t now_ns) {
    pawl_connection *connection = calloc(1, sizeof *connection);
    if (connection == NULL) {
        return NULL;
    }
    uint16_t salt = 0;
    pawl_key_pair ephemeral;
    pawl_connection_keys keys = {0};
    pawl_entropy_fill(&server->def.entropy, &salt, sizeof salt);
    pawl_key_pair_generate(&ephemeral, &server->def.entropy);
    const bool is_good =
        pawl_noise_respond(&server->keys, &ephemeral, from->hello.key,
                           (uint32_t)salt * PAWL_MAX_CONNECTIONS + index, connection->reply, &keys);
    pawl_channel_init(&connection->channel, &keys, PAWL_MAX_CLIENT_MESSAGE_BYTES, now_ns);
    pawl_secret_erase(&ephemeral, sizeof ephemeral);
    pawl_secret_erase(&keys, sizeof keys);
    if (!is_good) {
        free(connection);
        return NULL;
    }
    connection->server = server;
    connection->number = ++server->last_connection_number;
    connection->address = *from->address;
    connection->deadline_ns = now_ns + PAWL_OPENING_NS;
    memcpy(connection->hello_key, from->hello.key, PAWL_KEY_BYTES);
    server->connections[index] = connection;
    server->connection_end += index == server->connection_end;
    server->stats.connections++;
    pawl_server_sweep_by(server, now_ns + PAWL_HEARTBEAT_NS);
    return connection;
}

static bool answer_proven(pawl_server *server, const visitor *from, int64_t now_ns) {
    const survey found = survey_connections(server, from);
    if (found.own != NULL) {
        answer(server, from, PAWL_DATAGRAM_ACCEPT, found.own->reply);
    } else if (server->is_stopping) {
        deny(server, from, PAWL_DENY_STOPPING);
    } else if (found.free_index >= server->def.max_connections) {
        deny(server, from, PAWL_DENY_SERVER_FULL);
    } else if (found.same_host_count >= server->def.max_per_address &&
               !pawl_address_is_loopback(from->address)) {
        deny(server, from, PAWL_DENY_ADDRESS_FULL);
    } else {
        const pawl_connection *opened = open_connection(server, from, found.free_index, now_ns);
        if (opened == NULL) {
            return false;
        }
        answer(server, from, PAWL_DATAGRAM_ACCEPT, opened->reply);
    }
    return true;
}

bool pawl_door_answer(pawl_server *server, const pawl_address *from, pawl_bytes datagram,
                      int64_t now_ns) {
    visitor sender = {.address = from};
    if (!pawl_hello_read(datagram, &sender.hello)) {
        return false;
    }
    if (sender.hello.version != PAWL_PROTOCOL_VERSION) {
        deny(server, &sender, PAWL_DENY_VERSION);
        return false;
    }
    if (pawl_cookie_is_valid(server->cookie_secret, from, &sender.hello, now_ns)) {
        return answer_proven(server, &sender, now_ns);
    }
    uint8_t cookie[PAWL_COOKIE_BYTES];
    pawl_cookie_make(server->cookie_secret, from, &sender.hello, now_ns, cookie);
    answer(server, &sender, PAWL_DATAGRAM_COOKIE, cookie);
    return true;
}
