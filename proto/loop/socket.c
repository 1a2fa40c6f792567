/* A UDP socket under uv_poll. It is never connected, so ICMP errors, which anybody can forge, do
 * not reach it, and it survives a change of the machine's own address. */
#include "proto/loop/socket.h"

#include "proto/address/socket_address.h"
#include "proto/loop/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct pawl_socket {
    uv_poll_t poll;
    uv_os_sock_t descriptor;
    pawl_address address;
    void (*readable)(void *user);
    void *user;
};

/* ---- Opening and closing ---- */

static void set_option(uv_os_sock_t descriptor, int level, int name, int value) {
    setsockopt(descriptor, level, name, &value, sizeof value);
}

/* Returns 0 or libuv's error. */
static int bind_descriptor(pawl_socket *made, const pawl_socket_def *def) {
    pawl_socket_address local;
    socklen_t size = pawl_address_to_socket(&def->address, def->address.family, &local);
    made->descriptor = socket(local.any.sa_family, SOCK_DGRAM, 0);
    if (made->descriptor < 0) {
        return uv_translate_sys_error(errno);
    }
    fcntl(made->descriptor, F_SETFD, FD_CLOEXEC);
    if (def->address.family == PAWL_ADDRESS_IPV6) {
        set_option(made->descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    }
    if (def->buffer_bytes > 0) {
        set_option(made->descriptor, SOL_SOCKET, SO_RCVBUF, (int)def->buffer_bytes);
        set_option(made->descriptor, SOL_SOCKET, SO_SNDBUF, (int)def->buffer_bytes);
    }
    if (bind(made->descriptor, &local.any, size) != 0 ||
        getsockname(made->descriptor, &local.any, &size) != 0) {
        return uv_translate_sys_error(errno);
    }
    made->address = pawl_address_from_socket(&local);
    return 0;
}

static void on_poll(uv_poll_t *poll, int status, int events) {
    (void)events;
    pawl_socket *socket = poll->data;
    if (status != 0) {
        uv_poll_start(poll, UV_READABLE, on_poll); /* libuv has stopped; reading clears the error */
    }
    socket->readable(socket->user);
}

pawl_result pawl_socket_create(uv_loop_t *loop, const pawl_socket_def *def, pawl_socket **socket,
                               pawl_error *error) {
    *socket = NULL;
    pawl_socket *made = malloc(sizeof *made);
    if (made == NULL) {
        return pawl_fail(error, PAWL_ERROR_MEMORY, "out of memory for a socket");
    }
    *made = (pawl_socket){.readable = def->readable, .user = def->user};
    int status = bind_descriptor(made, def);
    if (status == 0) {
        status = uv_poll_init_socket(loop, &made->poll, made->descriptor); /* sets non-blocking */
    }
    if (status != 0) {
        if (made->descriptor >= 0) {
            close(made->descriptor);
        }
        free(made);
        char text[PAWL_ADDRESS_TEXT_BYTES];
        pawl_address_format(&def->address, text);
        return pawl_fail(error, PAWL_ERROR_SYSTEM, "cannot open a UDP socket on %s: %s", text,
                         uv_strerror(status));
    }
    made->poll.data = made;
    uv_poll_start(&made->poll, UV_READABLE, on_poll);
    *socket = made;
    return PAWL_OK;
}

static void on_closed(uv_handle_t *handle) {
    free(handle->data);
}

void pawl_socket_destroy(pawl_socket *socket) {
    if (socket != NULL) {
        uv_close((uv_handle_t *)&socket->poll, on_closed);
        close(socket->descriptor);
    }
}

const pawl_address *pawl_socket_get_address(const pawl_socket *socket) {
    return &socket->address;
}

uint32_t pawl_socket_buffer_bytes(const pawl_socket *socket) {
    int bytes = 0;
    socklen_t size = sizeof bytes;
    getsockopt(socket->descriptor, SOL_SOCKET, SO_RCVBUF, &bytes, &size);
    return (uint32_t)bytes;
}

/* ---- Datagrams ---- */

#if PAWL_LINUX_IO

typedef struct batch {
    struct mmsghdr messages[PAWL_SOCKET_BATCH];
    struct iovec payloads[PAWL_SOCKET_BATCH];
    pawl_socket_address peers[PAWL_SOCKET_BATCH];
} batch;

static void describe(batch *list, uint32_t index, struct iovec payload, socklen_t peer_size) {
    list->payloads[index] = payload;
    list->messages[index] = (struct mmsghdr){.msg_hdr = {.msg_name = &list->peers[index],
                                                         .msg_namelen = peer_size,
                                                         .msg_iov = &list->payloads[index],
                                                         .msg_iovlen = 1}};
}

uint32_t pawl_socket_send(pawl_socket *socket, pawl_datagram *datagrams, uint32_t count) {
    batch list;
    for (uint32_t i = 0; i < count; i++) {
        socklen_t peer_size =
            pawl_address_to_socket(&datagrams[i].address, socket->address.family, &list.peers[i]);
        describe(&list, i, (struct iovec){datagrams[i].data, datagrams[i].size}, peer_size);
    }
    uint32_t sent = 0;
    for (uint32_t next = 0; next < count;) {
        int taken = sendmmsg(socket->descriptor, list.messages + next, count - next, 0);
        sent += taken > 0 ? (uint32_t)taken : 0;
        next += taken > 0 ? (uint32_t)taken : 1;
    }
    return sent;
}

uint32_t pawl_socket_receive(pawl_socket *socket, pawl_datagram *datagrams, uint32_t capacity) {
    batch list;
    for (uint32_t i = 0; i < capacity; i++) {
        struct iovec payload = {datagrams[i].data, sizeof datagrams[i].data};
        describe(&list, i, payload, sizeof list.peers[i]);
    }
    int status = recvmmsg(socket->descriptor, list.messages, capacity, 0, NULL);
    uint32_t count = 0;
    for (; count < capacity && (int)count < status; count++) {
        datagrams[count].address = pawl_address_from_socket(&list.peers[count]);
        datagrams[count].size = list.messages[count].msg_len;
    }
    return count;
}

#else

uint32_t pawl_socket_send(pawl_socket *socket, pawl_datagram *datagrams, uint32_t count) {
    uint32_t sent = 0;
    for (uint32_t i = 0; i < count; i++) {
        const pawl_datagram *datagram = &datagrams[i];
        pawl_socket_address peer;
        socklen_t size = pawl_address_to_socket(&datagram->address, socket->address.family, &peer);
        if (sendto(socket->descriptor, datagram->data, datagram->size, 0, &peer.any, size) >= 0) {
            sent++;
        }
    }
    return sent;
}

uint32_t pawl_socket_receive(pawl_socket *socket, pawl_datagram *datagrams, uint32_t capacity) {
    uint32_t count = 0;
    for (; count < capacity; count++) {
        pawl_datagram *datagram = &datagrams[count];
        pawl_socket_address peer;
        socklen_t peer_size = sizeof peer;
        ssize_t size = recvfrom(socket->descriptor, datagram->data, sizeof datagram->data, 0,
                                &peer.any, &peer_size);
        if (size < 0) {
            break;
        }
        datagram->address = pawl_address_from_socket(&peer);
        datagram->size = (uint32_t)size;
    }
    return count;
}

#endif
