/* Which keys drive which of a game's buttons and axes: see docs/client.md. */
#ifndef PAWL_WINDOW_BINDINGS_H
#define PAWL_WINDOW_BINDINGS_H

#include <pawl/draw.h>

enum {
    PAWL_MAX_BINDINGS = 8, /* for one button or axis */

    /* A key is an SDL scancode, or this plus the number of an SDL mouse button. */
    PAWL_FIRST_MOUSE_KEY = 512,
    PAWL_KEY_COUNT = PAWL_FIRST_MOUSE_KEY + 8
};

typedef enum pawl_motion {
    PAWL_MOTION_POINTER, /* an angle */
    PAWL_MOTION_MOUSE_X,
    PAWL_MOTION_MOUSE_Y,
    PAWL_MOTION_WHEEL,
    PAWL_MOTION_COUNT
} pawl_motion;

typedef struct pawl_key_set {
    uint32_t count;
    uint16_t keys[PAWL_MAX_BINDINGS];
} pawl_key_set;

/* All zeros binds nothing. */
typedef struct pawl_bindings {
    pawl_controls controls;
    pawl_key_set buttons[PAWL_MAX_BUTTONS];
    pawl_key_set negative[PAWL_MAX_AXES];
    pawl_key_set positive[PAWL_MAX_AXES];
    uint32_t moved_axes[PAWL_MOTION_COUNT]; /* bit n is axis n */
    bool down[PAWL_KEY_COUNT];
} pawl_bindings;

/* Reads the game's default bindings, and keeps `down`. */
pawl_result pawl_bindings_load(pawl_bindings *bindings, const pawl_game *game, pawl_error *error);

/* Starts to drive `controls`, beginning with the keys that are down already. */
void pawl_bindings_connect(pawl_bindings *bindings, pawl_controls controls);

void pawl_bindings_set_key(pawl_bindings *bindings, uint32_t key, bool down);
void pawl_bindings_move(pawl_bindings *bindings, pawl_motion motion, int32_t value);
void pawl_bindings_release_all(pawl_bindings *bindings);

/* Aims from the list's focus at a pixel of a picture that shows the list. */
void pawl_bindings_point(pawl_bindings *bindings, const pawl_draw_list *list,
                         pawl_point size_pixels, pawl_point pointer_pixels);

#endif
