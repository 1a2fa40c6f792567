/* Reading tick rates, and converting between ticks and time. */
#include <pawl/math.h>
#include <pawl/time.h>

#include <criterion/criterion.h>
#include <string.h>

static const pawl_tick_rate sixty = {60, 1};
static const pawl_tick_rate ntsc = {60000, 1001};

Test(tick_rate, is_read_in_lowest_terms) {
    const struct {
        const char *text;
        const char *reduced;
    } cases[] = {{"60", "60"},
                 {"59.94", "2997/50"},
                 {"60000/1001", "60000/1001"},
                 {"120/2", "60"},
                 {"1", "1"},
                 {"1000", "1000"},
                 {"7.50", "15/2"},
                 {"60.0000000000", "60"}};
    for (uint32_t i = 0; i < PAWL_COUNT(cases); i++) {
        pawl_tick_rate rate;
        char text[PAWL_TICK_RATE_TEXT_BYTES];
        cr_assert_eq(pawl_tick_rate_parse(cases[i].text, &rate, NULL), PAWL_OK, "%s",
                     cases[i].text);
        pawl_tick_rate_format(rate, text);
        cr_assert_str_eq(text, cases[i].reduced);
    }
}

static void assert_refused(const char *text, pawl_result result) {
    pawl_tick_rate rate = {7, 7};
    pawl_error error;
    cr_assert_eq(pawl_tick_rate_parse(text, &rate, &error), result, "'%s'", text);
    cr_assert_not_null(strstr(error.message, text), "%s", error.message);
    cr_assert(rate.numerator == 7 && rate.denominator == 7);
}

Test(tick_rate, bad_text_is_refused_and_quoted) {
    /* The last is 2^64 + 60. */
    const char *texts[] = {"",    "fast", "-60",  " 60",   "60Hz",  "60.", ".5",
                           "60/", "/2",   "60/0", "1/2/3", "1.5/2", "6e1", "18446744073709551676"};
    for (uint32_t i = 0; i < PAWL_COUNT(texts); i++) {
        assert_refused(texts[i], PAWL_ERROR_MALFORMED);
    }
}

Test(tick_rate, rates_beyond_the_limits_are_refused) {
    const char *texts[] = {"0", "0.999", "1001", "1000.001", "59.940059", "4294967356"};
    for (uint32_t i = 0; i < PAWL_COUNT(texts); i++) {
        assert_refused(texts[i], PAWL_ERROR_RANGE);
    }
    cr_assert_eq(pawl_tick_rate_check((pawl_tick_rate){60, 0}, NULL), PAWL_ERROR_RANGE);
    cr_assert_eq(pawl_tick_rate_check((pawl_tick_rate){0, 0}, NULL), PAWL_ERROR_RANGE);
    cr_assert_eq(pawl_tick_rate_check((pawl_tick_rate){1000000, 1000}, NULL), PAWL_OK);
}

Test(tick_rate, does_not_drift) {
    const pawl_tick_rate thirty = {30, 1};
    cr_assert_eq(pawl_tick_at(thirty, 3600 * PAWL_SECOND_NS), 108000);
    cr_assert_eq(pawl_tick_time_ns(thirty, 108000), 3600 * PAWL_SECOND_NS);
    cr_assert_eq(pawl_tick_time_ns(ntsc, 60000), 1001 * PAWL_SECOND_NS);
}

Test(tick_rate, deadlines_round_up_and_steps_to_nearest) {
    cr_assert_eq(pawl_tick_time_ns(sixty, 0), 0);
    cr_assert_eq(pawl_tick_time_ns(sixty, 1), 16666667);
    cr_assert_eq(pawl_tick_time_ns(sixty, 2), 33333334);
    cr_assert_eq(pawl_tick_step_ns(sixty), 16666667);
    cr_assert_eq(pawl_tick_step_ns(ntsc), 16683333);
}

Test(tick_rate, ticks_pass_32_bits_unharmed) {
    /* 2^32 / 60 = 71,582,788.2666... s, and 2^32 * 1001 / 60000 = 71,654,371.0549333... s. */
    const uint64_t tick = UINT64_C(1) << 32;
    cr_assert_eq(pawl_tick_time_ns(sixty, tick), INT64_C(71582788266666667));
    cr_assert_eq(pawl_tick_time_ns(ntsc, tick), INT64_C(71654371054933334));
    cr_assert_eq(pawl_tick_at(sixty, INT64_C(71582788266666667)), tick);
    cr_assert_eq(pawl_tick_at(sixty, INT64_C(71582788266666666)), tick - 1);
}

Test(tick_rate, every_time_lies_between_its_tick_and_the_next) {
    pawl_random random = pawl_random_seed(1, 0);
    for (int i = 0; i < 20000; i++) {
        const pawl_tick_rate rate = {1 + pawl_random_below(&random, PAWL_MAX_TICK_RATE_TERM),
                                     1 + pawl_random_below(&random, PAWL_MAX_TICK_RATE_TERM)};
        const int64_t time_ns =
            (INT64_MAX - 1) / (1 + (int64_t)pawl_random_next(&random) % (i + 1));
        const uint64_t tick = pawl_tick_at(rate, time_ns);
        const int64_t due_ns = pawl_tick_time_ns(rate, tick);
        cr_assert(due_ns <= time_ns && time_ns < pawl_tick_time_ns(rate, tick + 1));
        cr_assert_eq(pawl_tick_at(rate, due_ns), tick);
        cr_assert_eq(pawl_tick_at(rate, due_ns - 1), tick > 0 ? tick - 1 : 0);
    }
}

Test(tick_rate, times_saturate_at_both_ends) {
    cr_assert_eq(pawl_tick_time_ns(sixty, UINT64_MAX), INT64_MAX);
    cr_assert_eq(pawl_tick_at((pawl_tick_rate){1000, 1}, INT64_MAX), UINT64_C(9223372036854));
    cr_assert_eq(pawl_tick_at(sixty, INT64_MIN), 0);
    cr_assert_eq(pawl_tick_overstep(sixty, -1), 0.0F);
}

Test(tick_rate, the_overstep_never_reaches_one) {
    const pawl_tick_rate one = {1, 1};
    cr_assert_eq(pawl_tick_overstep(sixty, 25 * PAWL_MILLISECOND_NS), 0.5F);
    cr_assert_lt(pawl_tick_overstep(one, PAWL_SECOND_NS - 1), 1.0F);
    cr_assert_gt(pawl_tick_overstep(one, PAWL_SECOND_NS - 1), 0.9999F);
    cr_assert_eq(pawl_tick_overstep(one, PAWL_SECOND_NS), 0.0F);
}
