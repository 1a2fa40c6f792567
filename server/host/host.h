/* The parts of a host. */
#ifndef PAWL_SERVER_HOST_H
#define PAWL_SERVER_HOST_H

#include "proto/loop/alarm.h"
#include "proto/loop/socket.h"
#include "server/host/histogram.h"
#include "server/host/pruner.h"
#include "server/host/recorder.h"

#include <pawl/host.h>

#include <stdatomic.h>

struct pawl_host {
    void *user;
    void (*on_event)(void *user, const pawl_server_event *event);
    void (*on_error)(void *user, const pawl_error *error);

    pawl_server *server;
    pawl_recorder *recorder;
    pawl_pruner *pruner;

    uv_loop_t loop;
    uv_async_t stop_request; /* also carries a request to drain */
    _Atomic bool wants_stop;
    pawl_alarm *alarm;
    pawl_socket *socket; /* NULL while the host closes */
    pawl_address address;
    int64_t now_ns; /* as last given to the server */
    _Atomic int64_t served_ns;
    uint32_t job_count;
    bool is_stopping;
    bool may_gather; /* datagrams; never for a caller who polls, and so does the waking */

    uint32_t outbox_count;
    pawl_datagram outbox[PAWL_SOCKET_BATCH];
    pawl_datagram inbox[PAWL_SOCKET_BATCH];

    pawl_histogram lateness;
    pawl_host_stats stats;
};

/* Also sets `now_ns`. */
int64_t pawl_host_read_clock(pawl_host *host);

#endif
