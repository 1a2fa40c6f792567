/* Controls that write down what they are told, as "+0 -0 1=32767 ". */
#ifndef PAWL_TESTS_CLIENT_HEARD_H
#define PAWL_TESTS_CLIENT_HEARD_H

#include <pawl/input.h>

#include <stdio.h>
#include <string.h>

typedef struct heard {
    char text[256];
} heard;

static inline void hear_button(void *user, uint32_t button, bool down) {
    heard *log = user;
    const size_t used = strlen(log->text);
    (void)snprintf(log->text + used, sizeof log->text - used, "%c%u ", down ? '+' : '-', button);
}

static inline void hear_axis(void *user, uint32_t axis, int32_t value) {
    heard *log = user;
    const size_t used = strlen(log->text);
    (void)snprintf(log->text + used, sizeof log->text - used, "%u=%d ", axis, value);
}

static inline pawl_controls heard_controls(heard *log) {
    *log = (heard){0};
    return (pawl_controls){.user = log, .set_button = hear_button, .set_axis = hear_axis};
}

#endif
