/* Saves the replays and names the tick when the process crashes. It still dies by its signal. */
#ifndef PAWL_SERVER_CRASH_H
#define PAWL_SERVER_CRASH_H

#include <pawl/host.h>

/* Call both on the host's thread. */
void pawl_crash_watch(pawl_host *host);
void pawl_crash_unwatch(void);

#endif
