/* Reads bindings, and turns keys and mouse motion into a player's input. */
#include "client/window/bindings.h"

#include "client/window/viewport.h"

#include <SDL.h>
#include <math.h>
#include <string.h>

_Static_assert((int)PAWL_FIRST_MOUSE_KEY >= (int)SDL_NUM_SCANCODES, "mouse keys follow scancodes");

enum {
    WORD_BYTES = 64 /* two of the longest key names */
};

static const char *const MOUSE_KEYS[] = {"mouse-left", "mouse-middle", "mouse-right"};
static const char *const MOTIONS[PAWL_MOTION_COUNT] = {"pointer", "mouse-x", "mouse-y", "wheel"};

/* Copies out the next word that is not for a gamepad. False at the end. */
static bool read_word(const char **text, char word[WORD_BYTES]) {
    while (*text != NULL) {
        *text += strspn(*text, " \t");
        const size_t length = strcspn(*text, " \t");
        SDL_strlcpy(word, *text, SDL_min(length + 1, WORD_BYTES));
        *text += length;
        if (SDL_strncasecmp(word, "pad-", 4) != 0) {
            return length > 0;
        }
    }
    return false;
}

/* 0 if there is none of this name. */
static uint32_t find_key(char *name) {
    for (uint32_t i = 0; i < PAWL_COUNT(MOUSE_KEYS); i++) {
        if (SDL_strcasecmp(name, MOUSE_KEYS[i]) == 0) {
            return PAWL_FIRST_MOUSE_KEY + SDL_BUTTON_LEFT + i;
        }
    }
    for (size_t i = 1; name[0] != 0 && name[i] != 0; i++) {
        if (name[i] == '-' && name[i + 1] != 0) {
            name[i] = ' ';
        }
    }
    return SDL_GetScancodeFromName(name);
}

static bool add_key(pawl_key_set *set, const char *name, size_t length) {
    char copy[WORD_BYTES];
    SDL_strlcpy(copy, name, length + 1);
    const uint32_t key = find_key(copy);
    if (key == 0 || set->count == PAWL_MAX_BINDINGS) {
        return false;
    }
    set->keys[set->count++] = (uint16_t)key;
    return true;
}

static bool bind_axis(pawl_bindings *bindings, uint32_t axis, uint32_t kind, const char *word) {
    if (kind == PAWL_AXIS_ABSOLUTE) {
        const char *slash = strchr(word + 1, '/'); /* a first one is the slash key */
        return slash != NULL && add_key(&bindings->negative[axis], word, (size_t)(slash - word)) &&
               add_key(&bindings->positive[axis], slash + 1, strlen(slash + 1));
    }
    for (uint32_t motion = 0; motion < PAWL_MOTION_COUNT; motion++) {
        if (SDL_strcasecmp(word, MOTIONS[motion]) == 0) {
            bindings->moved_axes[motion] |= 1U << axis;
            return (motion == PAWL_MOTION_POINTER) == (kind == PAWL_AXIS_ANGLE);
        }
    }
    return false;
}

static pawl_result refuse(const pawl_game *game, const char *name, const char *word,
                          const char *wanted, pawl_error *error) {
    return pawl_fail(error, PAWL_ERROR_GAME, "the game %s binds %s to '%s', but it takes %s",
                     game->name, name, word, wanted);
}

pawl_result pawl_bindings_load(pawl_bindings *bindings, const pawl_game *game, pawl_error *error) {
    static const char *const WANTED[] = {
        [PAWL_AXIS_ABSOLUTE] = "up to 8 pairs of keys such as a/d",
        [PAWL_AXIS_RELATIVE] = "mouse-x, mouse-y or wheel",
        [PAWL_AXIS_ANGLE] = "pointer",
    };
    pawl_bindings loaded = {0};
    char word[WORD_BYTES];
    for (uint32_t i = 0; i < game->button_count; i++) {
        for (const char *text = game->buttons[i].bindings; read_word(&text, word);) {
            if (!add_key(&loaded.buttons[i], word, strlen(word))) {
                return refuse(game, game->buttons[i].name, word, "up to 8 names of keys", error);
            }
        }
    }
    for (uint32_t i = 0; i < game->axis_count; i++) {
        for (const char *text = game->axes[i].bindings; read_word(&text, word);) {
            if (!bind_axis(&loaded, i, game->axes[i].kind, word)) {
                return refuse(game, game->axes[i].name, word, WANTED[game->axes[i].kind], error);
            }
        }
    }
    memcpy(loaded.down, bindings->down, sizeof loaded.down);
    *bindings = loaded;
    return PAWL_OK;
}

static bool contains(const pawl_key_set *set, uint32_t key) {
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->keys[i] == key) {
            return true;
        }
    }
    return false;
}

static bool any_down(const pawl_bindings *bindings, const pawl_key_set *set) {
    for (uint32_t i = 0; i < set->count; i++) {
        if (bindings->down[set->keys[i]]) {
            return true;
        }
    }
    return false;
}

/* Touches only what this key drives, so that a script or a bot can drive the rest. */
static void send_key(const pawl_bindings *bindings, uint32_t key) {
    const pawl_controls controls = bindings->controls;
    if (controls.set_button == NULL) {
        return;
    }
    for (uint32_t i = 0; i < PAWL_MAX_BUTTONS; i++) {
        if (contains(&bindings->buttons[i], key)) {
            controls.set_button(controls.user, i, any_down(bindings, &bindings->buttons[i]));
        }
    }
    for (uint32_t i = 0; i < PAWL_MAX_AXES; i++) {
        if (contains(&bindings->negative[i], key) || contains(&bindings->positive[i], key)) {
            const int32_t way = any_down(bindings, &bindings->positive[i]) -
                                any_down(bindings, &bindings->negative[i]);
            controls.set_axis(controls.user, i, way * PAWL_AXIS_ONE);
        }
    }
}

void pawl_bindings_connect(pawl_bindings *bindings, pawl_controls controls) {
    bindings->controls = controls;
    for (uint32_t key = 0; key < PAWL_KEY_COUNT; key++) {
        if (bindings->down[key]) {
            send_key(bindings, key);
        }
    }
}

void pawl_bindings_set_key(pawl_bindings *bindings, uint32_t key, bool down) {
    if (key < PAWL_KEY_COUNT && bindings->down[key] != down) {
        bindings->down[key] = down;
        send_key(bindings, key);
    }
}

void pawl_bindings_release_all(pawl_bindings *bindings) {
    for (uint32_t key = 0; key < PAWL_KEY_COUNT; key++) {
        pawl_bindings_set_key(bindings, key, false);
    }
}

void pawl_bindings_move(pawl_bindings *bindings, pawl_motion motion, int32_t value) {
    const pawl_controls controls = bindings->controls;
    for (uint32_t i = 0; i < PAWL_MAX_AXES && controls.set_axis != NULL; i++) {
        if ((bindings->moved_axes[motion] >> i & 1) != 0) {
            controls.set_axis(controls.user, i, value);
        }
    }
}

void pawl_bindings_point(pawl_bindings *bindings, const pawl_draw_list *list,
                         pawl_point size_pixels, pawl_point pointer_pixels) {
    const long half_turn = 32768;
    const pawl_point focus =
        pawl_map_point(pawl_viewport_mapping(list, PAWL_SPACE_WORLD, size_pixels), list->focus);
    const double angle = atan2((double)focus.y - pointer_pixels.y, pointer_pixels.x - focus.x);
    if (list->has_focus && isfinite(angle)) {
        const long units = lround(angle / M_PI * (double)half_turn);
        pawl_bindings_move(bindings, PAWL_MOTION_POINTER,
                           (int32_t)(units == half_turn ? -half_turn : units));
    }
}
