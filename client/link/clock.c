/* The system's monotonic clock. */
#include <pawl/client.h>

#include <uv.h>

int64_t pawl_now_ns(void) {
    return (int64_t)uv_hrtime();
}
