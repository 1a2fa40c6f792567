/* The two strategies that turn a frame's length into steps. */
#include <pawl/time.h>

pawl_timestep pawl_timestep_fixed(pawl_tick_rate rate) {
    return (pawl_timestep){.kind = PAWL_TIMESTEP_FIXED,
                           .speed = PAWL_NORMAL_SPEED,
                           .max_frame_ns = PAWL_DEFAULT_MAX_FRAME_NS,
                           .rate = rate};
}

pawl_timestep pawl_timestep_substep(int64_t max_step_ns, uint32_t max_steps) {
    return (pawl_timestep){.kind = PAWL_TIMESTEP_SUBSTEP,
                           .speed = PAWL_NORMAL_SPEED,
                           .max_step_ns = max_step_ns > 0 ? max_step_ns : 1,
                           .max_steps = max_steps > 0 ? max_steps : 1};
}

/* Both take numbers that are not negative. */
static int64_t saturating_add(int64_t first, int64_t second) {
    return first > INT64_MAX - second ? INT64_MAX : first + second;
}

static int64_t saturating_multiply(int64_t first, int64_t second) {
    return second != 0 && first > INT64_MAX / second ? INT64_MAX : first * second;
}

static int64_t apply_speed(pawl_timestep *timestep, int64_t frame_ns) {
    const int64_t fine = frame_ns % PAWL_NORMAL_SPEED * timestep->speed + timestep->speed_remainder;
    timestep->speed_remainder = (uint32_t)(fine % PAWL_NORMAL_SPEED);
    return saturating_add(saturating_multiply(frame_ns / PAWL_NORMAL_SPEED, timestep->speed),
                          fine / PAWL_NORMAL_SPEED);
}

/* Steps are counted from the total time, so no rounded period is ever added up. */
static pawl_step_plan plan_fixed(pawl_timestep *timestep, int64_t delta_ns) {
    const pawl_tick_rate rate = timestep->rate;
    const uint64_t tick_before = pawl_tick_at(rate, timestep->elapsed_ns);
    const int64_t wanted_ns = saturating_add(timestep->elapsed_ns, delta_ns);
    const int64_t limit_ns = pawl_tick_time_ns(rate, tick_before + UINT32_MAX);
    const int64_t elapsed_ns = wanted_ns < limit_ns ? wanted_ns : limit_ns;
    const uint64_t tick = pawl_tick_at(rate, elapsed_ns);
    const int64_t dropped_ns = delta_ns - (elapsed_ns - timestep->elapsed_ns);
    timestep->elapsed_ns = elapsed_ns;
    return (pawl_step_plan){.step_ns = pawl_tick_step_ns(rate),
                            .last_step_ns = pawl_tick_step_ns(rate),
                            .left_over_ns = elapsed_ns - pawl_tick_time_ns(rate, tick),
                            .dropped_ns = dropped_ns,
                            .step_count = (uint32_t)(tick - tick_before),
                            .overstep = pawl_tick_overstep(rate, elapsed_ns)};
}

static pawl_step_plan plan_substeps(pawl_timestep *timestep, int64_t delta_ns) {
    if (timestep->speed == 0) {
        return (pawl_step_plan){0};
    }
    const int64_t limit_ns = saturating_multiply(timestep->max_step_ns, timestep->max_steps);
    const int64_t used_ns = delta_ns < limit_ns ? delta_ns : limit_ns;
    const int64_t count = used_ns > 0 ? (used_ns - 1) / timestep->max_step_ns + 1 : 1;
    timestep->elapsed_ns = saturating_add(timestep->elapsed_ns, used_ns);
    return (pawl_step_plan){.step_ns = used_ns / count,
                            .last_step_ns = used_ns / count + used_ns % count,
                            .dropped_ns = delta_ns - used_ns,
                            .step_count = (uint32_t)count};
}

pawl_step_plan pawl_timestep_advance(pawl_timestep *timestep, int64_t frame_ns) {
    const int64_t offered_ns = frame_ns > 0 && timestep->speed > 0 ? frame_ns : 0;
    const bool is_clamped = timestep->max_frame_ns > 0 && offered_ns > timestep->max_frame_ns;
    const int64_t kept_ns = is_clamped ? timestep->max_frame_ns : offered_ns;
    const int64_t delta_ns = apply_speed(timestep, kept_ns);
    pawl_step_plan plan = timestep->kind == PAWL_TIMESTEP_SUBSTEP
                              ? plan_substeps(timestep, delta_ns)
                              : plan_fixed(timestep, delta_ns);
    plan.dropped_ns = saturating_add(plan.dropped_ns, offered_ns - kept_ns);
    return plan;
}
