/* Controls that write down what they are told, as "+0 -0 1=32767 [00ff] ". */
#ifndef PAWL_TESTS_CLIENT_HEARD_H
#define PAWL_TESTS_CLIENT_HEARD_H

#include <pawl/input.h>

#include <stdio.h>
#include <string.h>

typedef struct heard {
    char text[256];
    bool is_full; /* of commands */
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

static inline pawl_result hear_command(void *user, pawl_bytes command) {
    heard *log = user;
    for (size_t i = 0; i < command.size && !log->is_full; i++) {
        const size_t used = strlen(log->text);
        (void)snprintf(log->text + used, sizeof log->text - used, "%s%02x%s", i == 0 ? "[" : "",
                       command.data[i], i + 1 == command.size ? "] " : "");
    }
    return log->is_full ? PAWL_ERROR_FULL : PAWL_OK;
}

static inline pawl_controls heard_controls(heard *log) {
    *log = (heard){0};
    return (pawl_controls){log, hear_button, hear_axis, hear_command};
}

#endif
