/* The link, against a socket of the test's own on loopback. */
#include "client/link/link.h"

#include "proto/loop/socket.h"

#include <criterion/criterion.h>
#include <stdio.h>

TestSuite(link, .timeout = 30);

typedef struct rig {
    uv_loop_t loop;
    pawl_socket *server;
    pawl_link *link;
    uint32_t received;
    uint8_t last_byte;
} rig;

static void stop_loop(void *loop) {
    uv_stop(loop);
}

static void note_datagram(void *user, pawl_bytes datagram, int64_t now_ns) {
    (void)now_ns;
    rig *self = user;
    self->received++;
    self->last_byte = datagram.data[0];
}

static pawl_socket *open_server(rig *self, uint16_t port) {
    pawl_socket_def def = {
        .address = {.host = {127, 0, 0, 1}, .port = port, .family = PAWL_ADDRESS_IPV4},
        .readable = stop_loop,
        .user = &self->loop};
    pawl_socket *socket;
    cr_assert_eq(pawl_socket_create(&self->loop, &def, &socket, NULL), PAWL_OK);
    return socket;
}

static void open_rig(rig *self, const char *host, pawl_link_faults faults) {
    *self = (rig){0};
    uv_loop_init(&self->loop);
    self->server = open_server(self, 0);
    char address[PAWL_ADDRESS_TEXT_BYTES];
    snprintf(address, sizeof address, "%s:%u", host, pawl_socket_get_address(self->server)->port);
    pawl_link_def def = {
        .address = address, .faults = faults, .user = self, .receive = note_datagram};
    cr_assert_eq(pawl_link_create(&def, &self->link, NULL), PAWL_OK);
}

static void close_rig(rig *self) {
    pawl_link_destroy(self->link);
    pawl_socket_destroy(self->server);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    cr_assert_eq(uv_loop_close(&self->loop), 0);
}

static void send_byte(rig *self, uint8_t byte, int64_t now_ns) {
    pawl_link_send(self->link, (pawl_bytes){&byte, 1}, now_ns);
}

static pawl_datagram await_at_server(rig *self) {
    pawl_datagram datagram;
    uv_run(&self->loop, UV_RUN_DEFAULT);
    cr_assert_eq(pawl_socket_receive(self->server, &datagram, 1), 1);
    return datagram;
}

Test(link, only_the_servers_datagrams_are_delivered_and_only_by_a_pump) {
    rig self;
    open_rig(&self, "127.0.0.1", (pawl_link_faults){0});
    send_byte(&self, 1, 0);
    pawl_datagram reply = await_at_server(&self);
    pawl_socket *stranger = open_server(&self, 0);
    pawl_socket_send(stranger, &reply, 1);
    reply.data[0] = 2;
    pawl_socket_send(self.server, &reply, 1);
    pawl_link_sleep(self.link, INT64_MAX);
    cr_assert_eq(self.received, 0);
    while (self.last_byte != 2) {
        pawl_link_sleep(self.link, INT64_MAX);
        pawl_link_pump(self.link, 0);
    }
    cr_assert_eq(self.received, 1);
    pawl_socket_destroy(stranger);
    close_rig(&self);
}

Test(link, a_closed_port_neither_wakes_nor_breaks_it) {
    rig self;
    open_rig(&self, "127.0.0.1", (pawl_link_faults){0});
    uint16_t port = pawl_socket_get_address(self.server)->port;
    pawl_socket_destroy(self.server);
    send_byte(&self, 1, 0);
    int64_t until_ns = pawl_now_ns() + 3 * PAWL_MILLISECOND_NS;
    pawl_link_sleep(self.link, 3 * PAWL_MILLISECOND_NS);
    cr_assert_geq(pawl_now_ns(), until_ns);
    self.server = open_server(&self, port);
    send_byte(&self, 2, 0);
    cr_assert_eq(await_at_server(&self).data[0], 2);
    close_rig(&self);
}

Test(link, reopening_moves_to_another_port) {
    rig self;
    open_rig(&self, "127.0.0.1", (pawl_link_faults){0});
    send_byte(&self, 1, 0);
    uint16_t port = await_at_server(&self).address.port;
    pawl_link_reopen(self.link);
    send_byte(&self, 2, 0);
    cr_assert_neq(await_at_server(&self).address.port, port);
    close_rig(&self);
}

Test(link, added_delay_holds_both_ways_and_is_flushed_at_the_end) {
    rig self;
    open_rig(&self, "127.0.0.1", (pawl_link_faults){.round_trip_ns = 100});
    send_byte(&self, 1, 1000);
    cr_assert_eq(pawl_link_deadline_ns(self.link), 1050);
    pawl_link_pump(self.link, 1050);
    pawl_datagram reply = await_at_server(&self);
    pawl_socket_send(self.server, &reply, 1);
    pawl_link_sleep(self.link, INT64_MAX);
    pawl_link_pump(self.link, 1060);
    pawl_link_pump(self.link, 1109);
    cr_assert_eq(self.received, 0);
    pawl_link_pump(self.link, 1110);
    cr_assert_eq(self.received, 1);

    send_byte(&self, 2, 2000);
    pawl_link_destroy(self.link);
    self.link = NULL;
    cr_assert_eq(await_at_server(&self).data[0], 2);
    close_rig(&self);
}
