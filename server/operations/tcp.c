/* From addresses to TCP sockets. */
#include "server/operations/tcp.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_ADDRESSES = 8 /* of one name */
};

typedef union socket_address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
} socket_address;

/* Of a name's addresses IPv4 comes first, as for --listen. */
static pawl_result resolve(const char *text, pawl_address *address, pawl_error *error) {
    pawl_address all[MAX_ADDRESSES];
    uint32_t count = 0;
    const pawl_result result = pawl_address_resolve(text, all, MAX_ADDRESSES, &count, error);
    for (uint32_t i = 0; result == PAWL_OK && i < count; i++) {
        if (i == 0 || (all[i].family == PAWL_ADDRESS_IPV4 && address->family != all[i].family)) {
            *address = all[i];
        }
    }
    return result;
}

static int open_socket(const pawl_address *address, socket_address *native) {
    memset(native, 0, sizeof *native);
    if (address->family == PAWL_ADDRESS_IPV4) {
        native->four.sin_family = AF_INET;
        native->four.sin_port = htons(address->port);
        memcpy(&native->four.sin_addr, address->host, sizeof native->four.sin_addr);
    } else {
        native->six.sin6_family = AF_INET6;
        native->six.sin6_port = htons(address->port);
        native->six.sin6_scope_id = address->scope;
        memcpy(&native->six.sin6_addr, address->host, sizeof native->six.sin6_addr);
    }
    return socket(native->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static pawl_result give_up(int *descriptor, const char *verb, const char *text, pawl_error *error) {
    const int cause = errno;
    if (*descriptor >= 0) {
        close(*descriptor);
    }
    *descriptor = -1;
    return pawl_fail(error, PAWL_ERROR_SYSTEM, "cannot %s %s: %s", verb, text, strerror(cause));
}

static bool bind_and_listen(int descriptor, socket_address *native) {
    const int on = 1;
    const int off = 0;
    socklen_t size = sizeof *native;
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (native->any.sa_family == AF_INET6) {
        setsockopt(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
    }
    return bind(descriptor, &native->any, size) == 0 && listen(descriptor, SOMAXCONN) == 0 &&
           getsockname(descriptor, &native->any, &size) == 0;
}

pawl_result pawl_tcp_listen(const char *text, int *descriptor, pawl_address *bound,
                            pawl_error *error) {
    const pawl_result result = resolve(text, bound, error);
    if (result != PAWL_OK) {
        return result;
    }
    socket_address native;
    *descriptor = open_socket(bound, &native);
    if (*descriptor < 0 || !bind_and_listen(*descriptor, &native)) {
        return give_up(descriptor, "listen for HTTP on", text, error);
    }
    bound->port =
        ntohs(bound->family == PAWL_ADDRESS_IPV4 ? native.four.sin_port : native.six.sin6_port);
    return PAWL_OK;
}

pawl_result pawl_tcp_connect(const char *text, int *descriptor, pawl_error *error) {
    pawl_address address = {0};
    const pawl_result result = resolve(text, &address, error);
    if (result != PAWL_OK) {
        return result;
    }
    socket_address native;
    *descriptor = open_socket(&address, &native);
    if (*descriptor < 0 ||
        (connect(*descriptor, &native.any, sizeof native) != 0 && errno != EINPROGRESS)) {
        return give_up(descriptor, "connect to", text, error);
    }
    return PAWL_OK;
}
