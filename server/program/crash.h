/* Saves the replays and names the tick when the process crashes. It still dies by its signal. */
#ifndef PAWL_SERVER_CRASH_H
#define PAWL_SERVER_CRASH_H

#include "server/program/report.h"

/* Call both on the host's thread. */
void pawl_crash_watch(const pawl_server_report *report);
void pawl_crash_unwatch(void);

#endif
