/* Maps results to exit statuses. */
#include "common/cli/status.h"

int pawl_exit_status(pawl_result result) {
    switch (result) {
    case PAWL_OK:
        return PAWL_EXIT_OK;
    case PAWL_ERROR_MISMATCH:
        return PAWL_EXIT_CHECK_FAILED;
    case PAWL_ERROR_UNREACHABLE:
    case PAWL_ERROR_REFUSED:
        return PAWL_EXIT_CONNECTION;
    default:
        return PAWL_EXIT_USAGE;
    }
}
