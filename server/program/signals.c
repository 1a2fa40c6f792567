/* A thread waits for the signals, since a handler could find the host only through a global. */
#include "server/program/signals.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

static sigset_t stop_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

void pawl_signals_hold(void) {
    sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static void *await_signal(void *host) {
    sigset_t signals = stop_signals();
    int number;
    sigwait(&signals, &number);
    pawl_host_request_stop(host);
    return NULL;
}

static pawl_result watch(void *watcher, pawl_server_process *process, pawl_error *error) {
    int status = pthread_create(watcher, NULL, await_signal, process->report.host);
    if (status != 0) {
        return pawl_fail(error, PAWL_ERROR_SYSTEM, "cannot start a thread: %s", strerror(status));
    }
    return PAWL_OK;
}

static void unwatch(void *state) {
    const pthread_t watcher = *(pthread_t *)state;
    pthread_kill(watcher, SIGINT);
    pthread_join(watcher, NULL);
}

const pawl_server_part pawl_signals_part = {
    .state_bytes = sizeof(pthread_t), .start = watch, .stop = unwatch};
