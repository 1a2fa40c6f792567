/* How one tick's input relates to the next. */
#include <pawl/input.h>

#include <criterion/criterion.h>

Test(input, a_repeat_has_no_edges_and_no_motion) {
    const pawl_input input = {5, 6, 2, {100, -200, 300, 0, 0, 0, 0, 800}};
    const pawl_input expected = {5, 0, 0, {100, 0, 300}};
    const pawl_input next = pawl_input_repeat(&input, 0x82);
    cr_assert_arr_eq(&next, &expected, sizeof next);
    cr_assert(pawl_input_follows(&next, input.held));
}

Test(input, six_of_a_buttons_sixteen_histories_are_possible) {
    /* Bits from the left: held before, pressed, released, held. */
    const bool is_possible[16] = {
        [0x0] = true, [0x5] = true, [0x6] = true, [0x9] = true, [0xA] = true, [0xF] = true};
    for (uint32_t button = 0; button < PAWL_MAX_BUTTONS; button++) {
        for (uint32_t bits = 0; bits < 16; bits++) {
            const pawl_input input = {.held = (bits & 1) << button,
                                      .released = (bits >> 1 & 1) << button,
                                      .pressed = (bits >> 2 & 1) << button};
            cr_assert_eq(pawl_input_follows(&input, bits >> 3 << button), is_possible[bits]);
        }
    }
}
