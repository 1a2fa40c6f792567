/* Turns SIGINT and SIGTERM into a request that the host stop. */
#ifndef PAWL_SERVER_SIGNALS_H
#define PAWL_SERVER_SIGNALS_H

#include "server/program/parts.h"

/* Call it before any thread starts. The two signals then wait for the watcher, and neither a closed
 * pipe nor a limit on file sizes ends the process. */
void pawl_signals_hold(void);

extern const pawl_server_part pawl_signals_part;

#endif
