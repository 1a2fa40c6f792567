/* A limit on a rate, kept as the time at which all that was spent will have been earned. */
#ifndef PAWL_SERVER_BUDGET_H
#define PAWL_SERVER_BUDGET_H

#include "common/base/integer.h"

#include <pawl/time.h>

/* So much of a rate may be spent at once, as the backlog after a stall needs. */
#define PAWL_BURST_NS (2 * PAWL_SECOND_NS)

/* Full at any time from `earned_at_ns` on. */
typedef struct pawl_budget {
    int64_t earned_at_ns;
} pawl_budget;

static inline bool pawl_budget_has_spare(const pawl_budget *budget, int64_t now_ns) {
    return budget->earned_at_ns < now_ns + PAWL_BURST_NS;
}

static inline void pawl_budget_spend(pawl_budget *budget, int64_t cost_ns, int64_t now_ns) {
    budget->earned_at_ns = pawl_max_i64(budget->earned_at_ns, now_ns) + cost_ns;
}

#endif
