/* A thread waits for the signals, since a handler could find the host only through a global. */
#include "server/program/signals.h"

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

pawl_result pawl_signals_watch(pawl_host *host, pthread_t *watcher, pawl_error *error) {
    int status = pthread_create(watcher, NULL, await_signal, host);
    if (status != 0) {
        return pawl_fail(error, PAWL_ERROR_SYSTEM, "cannot start a thread: %s", strerror(status));
    }
    return PAWL_OK;
}

void pawl_signals_unwatch(pthread_t watcher) {
    pthread_kill(watcher, SIGINT);
    pthread_join(watcher, NULL);
}
