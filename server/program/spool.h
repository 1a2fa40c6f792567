/* Lines on their way to a file descriptor. A thread writes them, so that a reader who has stopped
 * holds up nobody else. */
#ifndef PAWL_SERVER_SPOOL_H
#define PAWL_SERVER_SPOOL_H

#include <pawl/base.h>

typedef struct pawl_spool pawl_spool;

pawl_result pawl_spool_create(int descriptor, pawl_spool **spool, pawl_error *error);

/* Queues the text and a line end, from any thread. False if too much waits already. */
bool pawl_spool_add(pawl_spool *spool, const char *text);

/* Waits until all is written, but not long for a reader who takes nothing. Async-signal-safe. */
bool pawl_spool_flush(const pawl_spool *spool);

/* Flushes first. It leaves a blocked thread behind, so call it only as the process ends. */
void pawl_spool_destroy(pawl_spool *spool);

#endif
