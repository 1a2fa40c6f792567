/* How one tick's input relates to the next. */
#include <pawl/input.h>

pawl_input pawl_input_repeat(const pawl_input *input, uint32_t relative_axes) {
    pawl_input next = {.held = input->held};
    for (uint32_t axis = 0; axis < PAWL_MAX_AXES; axis++) {
        if ((relative_axes >> axis & 1U) == 0) {
            next.axes[axis] = input->axes[axis];
        }
    }
    return next;
}

bool pawl_input_follows(const pawl_input *input, uint32_t held_before) {
    const uint32_t only_pressed = input->pressed & ~input->released;
    const uint32_t only_released = input->released & ~input->pressed;
    return only_pressed == (input->held & ~held_before) &&
           only_released == (held_before & ~input->held);
}
