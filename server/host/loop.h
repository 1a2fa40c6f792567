/* For Pawl's own programs, which put handles of their own on a host's loop. */
#ifndef PAWL_SERVER_HOST_LOOP_H
#define PAWL_SERVER_HOST_LOOP_H

#include <pawl/host.h>

#include <uv.h>

/* Close every handle before pawl_host_destroy, which runs the loop until they are gone. */
uv_loop_t *pawl_host_loop(pawl_host *host);

#endif
