/* The fixed accumulator and the substep plan, against values worked out by hand. */
#include <pawl/time.h>

#include <criterion/criterion.h>

#define MS PAWL_MILLISECOND_NS

static pawl_timestep unclamped(uint32_t numerator, uint32_t denominator) {
    pawl_timestep timestep = pawl_timestep_fixed((pawl_tick_rate){numerator, denominator});
    timestep.max_frame_ns = 0;
    return timestep;
}

Test(fixed, carries_what_is_left_over) {
    pawl_timestep timestep = pawl_timestep_fixed((pawl_tick_rate){250, 1});
    const uint32_t steps[] = {3, 4, 4, 4};
    const int64_t left_over_ms[] = {3, 2, 1, 0};
    for (int i = 0; i < 4; i++) {
        const pawl_step_plan plan = pawl_timestep_advance(&timestep, 15 * MS);
        cr_assert_eq(plan.step_count, steps[i]);
        cr_assert_eq(plan.left_over_ns, left_over_ms[i] * MS);
        cr_assert(plan.step_ns == 4 * MS && plan.last_step_ns == 4 * MS && plan.dropped_ns == 0);
    }
}

Test(fixed, runs_many_steps_in_a_slow_frame) {
    pawl_timestep timestep = pawl_timestep_fixed((pawl_tick_rate){60, 1});
    const uint32_t steps[] = {2, 3, 3, 3};
    for (int i = 0; i < 4; i++) {
        cr_assert_eq(pawl_timestep_advance(&timestep, 46670000).step_count, steps[i]);
    }
}

Test(fixed, runs_no_step_in_a_fast_frame) {
    pawl_timestep timestep = unclamped(1, 2);
    const uint32_t steps[] = {0, 1, 0};
    const float oversteps[] = {0.5F, 0.0F, 0.5F};
    for (int i = 0; i < 3; i++) {
        const pawl_step_plan plan = pawl_timestep_advance(&timestep, 1000 * MS);
        cr_assert_eq(plan.step_count, steps[i]);
        cr_assert_eq(plan.overstep, oversteps[i]);
    }
}

Test(fixed, keeps_a_long_frame_without_a_clamp) {
    pawl_timestep timestep = unclamped(1, 2);
    const pawl_step_plan plan = pawl_timestep_advance(&timestep, 7000 * MS);
    cr_assert(plan.step_count == 3 && plan.left_over_ns == 1000 * MS && plan.dropped_ns == 0);
}

Test(fixed, clamps_before_the_speed) {
    pawl_timestep timestep = pawl_timestep_fixed((pawl_tick_rate){60, 1});
    timestep.speed = 2 * PAWL_NORMAL_SPEED;
    const pawl_step_plan plan = pawl_timestep_advance(&timestep, 750 * MS);
    cr_assert_eq(timestep.elapsed_ns, 500 * MS);
    cr_assert(plan.step_count == 30 && plan.dropped_ns == 500 * MS);
}

Test(fixed, a_pause_or_a_negative_frame_holds_the_picture_still) {
    pawl_timestep timestep = pawl_timestep_fixed((pawl_tick_rate){100, 1});
    cr_assert_eq(pawl_timestep_advance(&timestep, 15 * MS).overstep, 0.5F);
    pawl_step_plan plan = pawl_timestep_advance(&timestep, -40 * MS);
    cr_assert(plan.step_count == 0 && plan.overstep == 0.5F);
    timestep.speed = 0;
    plan = pawl_timestep_advance(&timestep, 900 * MS);
    cr_assert(plan.step_count == 0 && plan.overstep == 0.5F && plan.dropped_ns == 0);
    timestep.speed = PAWL_NORMAL_SPEED;
    cr_assert_eq(pawl_timestep_advance(&timestep, 5 * MS).step_count, 1);
}

Test(fixed, an_hour_at_30_hz_is_108000_ticks) {
    pawl_timestep timestep = pawl_timestep_fixed((pawl_tick_rate){30, 1});
    uint64_t steps = 0;
    for (int frame = 0; frame < 225000; frame++) {
        steps += pawl_timestep_advance(&timestep, 16 * MS).step_count;
    }
    cr_assert_eq(steps, 108000);
}

Test(fixed, slow_motion_loses_no_time) {
    pawl_timestep timestep = pawl_timestep_fixed((pawl_tick_rate){60, 1});
    timestep.speed = 333;
    for (int frame = 0; frame < 1000; frame++) {
        pawl_timestep_advance(&timestep, 16666667);
    }
    cr_assert_eq(timestep.elapsed_ns, INT64_C(16666667) * 333);
}

Test(fixed, goes_on_past_tick_two_to_the_32) {
    pawl_timestep timestep = pawl_timestep_fixed((pawl_tick_rate){1000, 1});
    timestep.elapsed_ns = (int64_t)UINT32_MAX * MS;
    const pawl_step_plan plan = pawl_timestep_advance(&timestep, 3 * MS + MS / 4);
    cr_assert(plan.step_count == 3 && plan.overstep == 0.25F);
}

Test(fixed, an_absurd_frame_saturates) {
    pawl_timestep timestep = unclamped(1000, 1);
    timestep.speed = UINT32_MAX;
    const pawl_step_plan plan = pawl_timestep_advance(&timestep, INT64_MAX);
    cr_assert_eq(plan.step_count, UINT32_MAX);
    cr_assert_eq(plan.dropped_ns, INT64_MAX - (int64_t)UINT32_MAX * MS);
}

Test(substep, cuts_each_frame_into_equal_steps) {
    const struct {
        int64_t frame_ms, max_step_ms;
        uint32_t max_steps, count;
        int64_t step_ns, last_step_ns, dropped_ms;
    } cases[] = {
        {15, 4, 80, 4, 3750000, 3750000, 0},
        {16, 4, 80, 4, 4 * MS, 4 * MS, 0},
        {50, 25, 6, 2, 25 * MS, 25 * MS, 0},
        {10, 4, 80, 3, 3333333, 3333334, 0},
        {0, 4, 80, 1, 0, 0, 0},
        {2000, 25, 6, 6, 25 * MS, 25 * MS, 1850},
        {300, 4, 80, 75, 4 * MS, 4 * MS, 0},
        {-5, 4, 80, 1, 0, 0, 0},
    };
    for (uint32_t i = 0; i < PAWL_COUNT(cases); i++) {
        pawl_timestep timestep =
            pawl_timestep_substep(cases[i].max_step_ms * MS, cases[i].max_steps);
        const pawl_step_plan plan = pawl_timestep_advance(&timestep, cases[i].frame_ms * MS);
        cr_assert_eq(plan.step_count, cases[i].count, "case %u", i);
        cr_assert_eq(plan.step_ns, cases[i].step_ns, "case %u", i);
        cr_assert_eq(plan.last_step_ns, cases[i].last_step_ns, "case %u", i);
        cr_assert_eq(plan.dropped_ns, cases[i].dropped_ms * MS, "case %u", i);
        cr_assert(plan.overstep == 0.0F && plan.left_over_ns == 0);
    }
}

Test(substep, follows_the_speed_and_pauses) {
    pawl_timestep timestep = pawl_timestep_substep(4 * MS, 80);
    timestep.speed = PAWL_NORMAL_SPEED / 2;
    cr_assert_eq(pawl_timestep_advance(&timestep, 16 * MS).step_count, 2);
    timestep.speed = 0;
    cr_assert_eq(pawl_timestep_advance(&timestep, 16 * MS).step_count, 0);
    cr_assert_eq(timestep.elapsed_ns, 8 * MS);
}

Test(substep, takes_limits_of_any_size) {
    pawl_timestep least = pawl_timestep_substep(0, 0);
    pawl_step_plan plan = pawl_timestep_advance(&least, 10);
    cr_assert(plan.step_count == 1 && plan.last_step_ns == 1 && plan.dropped_ns == 9);
    pawl_timestep most = pawl_timestep_substep(INT64_MAX, UINT32_MAX);
    plan = pawl_timestep_advance(&most, INT64_MAX);
    cr_assert(plan.step_count == 1 && plan.last_step_ns == INT64_MAX && plan.dropped_ns == 0);
}
