/* Turns SIGINT and SIGTERM into a request that the host stop. */
#ifndef PAWL_SERVER_SIGNALS_H
#define PAWL_SERVER_SIGNALS_H

#include <pawl/host.h>

#include <pthread.h>

/* Call it before any thread starts. The two signals then wait for the watcher, and neither a closed
 * pipe nor a limit on file sizes ends the process. */
void pawl_signals_hold(void);

pawl_result pawl_signals_watch(pawl_host *host, pthread_t *watcher, pawl_error *error);
void pawl_signals_unwatch(pthread_t watcher);

#endif
