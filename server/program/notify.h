/* Tells systemd how the server is, by the datagrams that sd_notify(3) documents. */
#ifndef PAWL_SERVER_NOTIFY_H
#define PAWL_SERVER_NOTIFY_H

#include "common/cli/log.h"

/* Does nothing without NOTIFY_SOCKET, never blocks, and logs a failure. */
void pawl_notify(const char *state, const pawl_log *log);

/* The time within which systemd wants "WATCHDOG=1" from this process, or 0 if it does not. */
int64_t pawl_notify_watchdog_ns(void);

#endif
