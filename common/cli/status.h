/* The exit statuses of all programs. Scripts depend on the numbers. */
#ifndef PAWL_CLI_STATUS_H
#define PAWL_CLI_STATUS_H

#include <pawl/base.h>

enum {
    PAWL_EXIT_OK = 0,
    PAWL_EXIT_CHECK_FAILED = 1, /* a desync, a mismatch, a failed soak */
    PAWL_EXIT_USAGE = 2,        /* a bad option, config or file */
    PAWL_EXIT_CONNECTION = 3    /* could not connect, was refused, or lost the server */
};

/* For a failure on this machine. A client that its server turns away exits with
 * PAWL_EXIT_CONNECTION whatever the result, be it a full room or another game. */
int pawl_exit_status(pawl_result result);

#endif
