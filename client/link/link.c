/* A client's socket: it finds the address at which the server answers, and passes datagrams through
 * the delay lines if faults were asked for. */
#include "client/link/link.h"

#include "client/link/delay_line.h"
#include "proto/loop/alarm.h"
#include "proto/loop/socket.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ADDRESSES = 8,             /* of one host name: all are tried within two seconds */
    ADDRESS_TRIAL_MS = 250,        /* of silence before the next is tried, as RFC 8305 advises */
    READ_BATCH = 8,                /* a frame seldom finds more waiting */
    MAX_READS_PER_PUMP = 128,      /* of a batch each, so that a flood cannot hold up a frame */
    SOCKET_BUFFER_BYTES = 1 << 20, /* a snapshot, or the records of a stall of some seconds */
    OUTGOING_STREAM = 0,
    INCOMING_STREAM = 1
};

struct pawl_link {
    void *user;
    void (*receive)(void *user, pawl_bytes datagram, int64_t now_ns);

    uv_loop_t *loop;
    uv_loop_t own_loop;
    pawl_alarm *alarm; /* with an own loop only */
    pawl_socket *socket;

    pawl_address addresses[MAX_ADDRESSES];
    uint32_t address_count;
    uint32_t address_index;
    bool has_answered;    /* at `address_index`, since the socket was opened */
    int64_t trial_end_ns; /* INT64_MAX until something is sent */

    bool has_faults;
    pawl_delay_line outgoing;
    pawl_delay_line incoming;
};

static bool has_own_loop(const pawl_link *link) {
    return link->loop == &link->own_loop;
}

/* ---- The server's addresses ---- */

/* A server that listens everywhere announces the zero host, and answers from loopback. */
static void replace_zero_host(pawl_address *address) {
    static const uint8_t zeros[sizeof address->host];
    if (memcmp(address->host, zeros, sizeof zeros) == 0) {
        const char *loopback = address->family == PAWL_ADDRESS_IPV4 ? "127.0.0.1" : "::1";
        uv_inet_pton(address->family == PAWL_ADDRESS_IPV4 ? AF_INET : AF_INET6, loopback,
                     address->host);
    }
}

static pawl_result find_addresses(pawl_link *link, const char *text, pawl_error *error) {
    pawl_result result =
        pawl_address_resolve(text, link->addresses, MAX_ADDRESSES, &link->address_count, error);
    if (result != PAWL_OK) {
        return result;
    }
    if (link->addresses[0].port == 0) {
        return pawl_fail(error, PAWL_ERROR_ARGUMENT,
                         "no server can be at '%.100s': give the port that it announced", text);
    }
    for (uint32_t i = 0; i < link->address_count; i++) {
        replace_zero_host(&link->addresses[i]);
    }
    return PAWL_OK;
}

static bool has_family(const pawl_link *link, pawl_address_family family) {
    for (uint32_t i = 0; i < link->address_count; i++) {
        if (link->addresses[i].family == family) {
            return true;
        }
    }
    return false;
}

static void try_next_address(pawl_link *link) {
    link->address_index = (link->address_index + 1) % link->address_count;
    link->has_answered = false;
    link->trial_end_ns = INT64_MAX;
}

static const pawl_address *choose_address(pawl_link *link, int64_t now_ns) {
    if (!link->has_answered && now_ns >= link->trial_end_ns) {
        try_next_address(link);
    }
    if (link->trial_end_ns == INT64_MAX) {
        link->trial_end_ns = now_ns + ADDRESS_TRIAL_MS * PAWL_MILLISECOND_NS;
    }
    return &link->addresses[link->address_index];
}

/* The first of the server's addresses to answer is the only one from then on. */
static bool accept_sender(pawl_link *link, const pawl_address *from) {
    for (uint32_t i = 0; i < link->address_count; i++) {
        bool is_candidate = !link->has_answered || i == link->address_index;
        if (is_candidate && memcmp(from, &link->addresses[i], sizeof *from) == 0) {
            link->address_index = i;
            link->has_answered = true;
            return true;
        }
    }
    return false;
}

/* ---- Datagrams ---- */

static void transmit(pawl_link *link, pawl_datagram *datagram, int64_t now_ns) {
    datagram->address = *choose_address(link, now_ns);
    pawl_socket_send(link->socket, datagram, 1);
}

static void send_due(pawl_link *link, int64_t due_ns, int64_t now_ns) {
    pawl_datagram datagram;
    while (pawl_delay_line_take(&link->outgoing, due_ns, datagram.data, &datagram.size)) {
        transmit(link, &datagram, now_ns);
    }
}

void pawl_link_send(pawl_link *link, pawl_bytes datagram, int64_t now_ns) {
    if (link->has_faults) {
        pawl_delay_line_put(&link->outgoing, datagram, now_ns);
        send_due(link, now_ns, now_ns);
    } else if (datagram.size > 0 && datagram.size <= PAWL_MAX_DATAGRAM_BYTES) {
        pawl_datagram copy;
        copy.size = (uint32_t)datagram.size;
        memcpy(copy.data, datagram.data, datagram.size);
        transmit(link, &copy, now_ns);
    }
}

static void arrive(pawl_link *link, const pawl_datagram *datagram, int64_t now_ns) {
    if (!accept_sender(link, &datagram->address)) {
        return;
    }
    pawl_bytes bytes = {datagram->data, datagram->size};
    if (link->has_faults) {
        pawl_delay_line_put(&link->incoming, bytes, now_ns);
    } else {
        link->receive(link->user, bytes, now_ns);
    }
}

static void read_socket(pawl_link *link, int64_t now_ns) {
    pawl_datagram batch[READ_BATCH];
    uint32_t count = READ_BATCH;
    for (uint32_t reads = 0; count == READ_BATCH && reads < MAX_READS_PER_PUMP; reads++) {
        count = pawl_socket_receive(link->socket, batch, READ_BATCH);
        for (uint32_t i = 0; i < count; i++) {
            arrive(link, &batch[i], now_ns);
        }
    }
}

static void release_due(pawl_link *link, int64_t now_ns) {
    uint8_t data[PAWL_MAX_DATAGRAM_BYTES];
    uint32_t size;
    while (pawl_delay_line_take(&link->incoming, now_ns, data, &size)) {
        link->receive(link->user, (pawl_bytes){data, size}, now_ns);
    }
    send_due(link, now_ns, now_ns);
}

void pawl_link_pump(pawl_link *link, int64_t now_ns) {
    if (has_own_loop(link)) {
        read_socket(link, now_ns); /* the caller's loop says when there is something to read */
    }
    release_due(link, now_ns);
}

int64_t pawl_link_deadline_ns(const pawl_link *link) {
    int64_t out_ns = pawl_delay_line_deadline_ns(&link->outgoing);
    int64_t in_ns = pawl_delay_line_deadline_ns(&link->incoming);
    return out_ns < in_ns ? out_ns : in_ns;
}

/* ---- The loop ---- */

static void wake(void *user) {
    pawl_link *link = user;
    uv_stop(link->loop);
}

static void on_readable(void *user) {
    int64_t now_ns = pawl_now_ns();
    read_socket(user, now_ns);
    release_due(user, now_ns);
}

void pawl_link_sleep(pawl_link *link, int64_t timeout_ns) {
    if (timeout_ns <= 0 || !has_own_loop(link)) {
        return;
    }
    int64_t now_ns = pawl_now_ns();
    pawl_alarm_set(link->alarm, timeout_ns < INT64_MAX - now_ns ? now_ns + timeout_ns : INT64_MAX);
    uv_run(link->loop, UV_RUN_DEFAULT);
}

/* An IPv6 socket reaches both families, but not every machine has one. */
static pawl_result open_socket(pawl_link *link, pawl_socket **socket, pawl_error *error) {
    pawl_socket_def def = {.address = {.family = PAWL_ADDRESS_IPV6},
                           .buffer_bytes = SOCKET_BUFFER_BYTES,
                           .readable = has_own_loop(link) ? wake : on_readable,
                           .user = link};
    if (!has_family(link, PAWL_ADDRESS_IPV4)) {
        return pawl_socket_create(link->loop, &def, socket, error);
    }
    if (has_family(link, PAWL_ADDRESS_IPV6) &&
        pawl_socket_create(link->loop, &def, socket, NULL) == PAWL_OK) {
        return PAWL_OK;
    }
    def.address.family = PAWL_ADDRESS_IPV4;
    return pawl_socket_create(link->loop, &def, socket, error);
}

void pawl_link_reopen(pawl_link *link) {
    pawl_socket *socket;
    if (open_socket(link, &socket, NULL) == PAWL_OK) { /* else the old one is better than none */
        pawl_socket_destroy(link->socket);
        link->socket = socket;
    }
    try_next_address(link);
    if (has_own_loop(link)) {
        uv_run(link->loop, UV_RUN_NOWAIT); /* frees the old one, even if the owner never sleeps */
    }
}

static pawl_result open_loop(pawl_link *link, pawl_error *error) {
    int status = uv_loop_init(&link->own_loop);
    if (status != 0) {
        return pawl_fail(error, PAWL_ERROR_SYSTEM, "cannot make an event loop: %s",
                         uv_strerror(status));
    }
    link->loop = &link->own_loop;
    return pawl_alarm_create(link->loop, wake, link, &link->alarm, error);
}

static pawl_result open_link(pawl_link *link, const pawl_link_def *def, pawl_error *error) {
    pawl_result result = pawl_link_faults_check(&def->faults, error);
    if (result == PAWL_OK) {
        result = find_addresses(link, def->address, error);
    }
    if (result == PAWL_OK && def->loop == NULL) {
        result = open_loop(link, error);
    }
    return result == PAWL_OK ? open_socket(link, &link->socket, error) : result;
}

pawl_result pawl_link_create(const pawl_link_def *def, pawl_link **link, pawl_error *error) {
    *link = NULL;
    pawl_link *made = malloc(sizeof *made);
    if (made == NULL) {
        return pawl_fail(error, PAWL_ERROR_MEMORY, "out of memory for a link");
    }
    *made = (pawl_link){.user = def->user,
                        .receive = def->receive,
                        .loop = def->loop,
                        .trial_end_ns = INT64_MAX,
                        .has_faults = pawl_link_faults_are_set(&def->faults)};
    pawl_delay_line_init(&made->outgoing, &def->faults, OUTGOING_STREAM);
    pawl_delay_line_init(&made->incoming, &def->faults, INCOMING_STREAM);
    pawl_result result = open_link(made, def, error);
    if (result != PAWL_OK) {
        pawl_link_destroy(made);
        return result;
    }
    *link = made;
    return PAWL_OK;
}

void pawl_link_destroy(pawl_link *link) {
    if (link == NULL) {
        return;
    }
    link->has_answered = true; /* the rest goes where the last one went */
    send_due(link, INT64_MAX, 0);
    pawl_delay_line_free(&link->outgoing);
    pawl_delay_line_free(&link->incoming);
    pawl_socket_destroy(link->socket);
    pawl_alarm_destroy(link->alarm);
    if (has_own_loop(link)) {
        uv_run(link->loop, UV_RUN_DEFAULT);
        uv_loop_close(link->loop);
    }
    free(link);
}
