/* Reads a script, binds it to a game, and plays it. */
#include "client/program/script.h"

#include "common/cli/lines.h"
#include "common/cli/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    VALUE_DECIMALS = 9,
    HALF_TURN_UNITS = 32768
};

static const int64_t VALUE_ONE = 1000000000;
static const int64_t LATEST_NS = INT64_C(366) * 24 * 3600 * PAWL_SECOND_NS;

typedef enum verb {
    VERB_PRESS,
    VERB_RELEASE,
    VERB_AXIS,
    VERB_COUNT
} verb;

static const char *const VERBS[VERB_COUNT] = {"press", "release", "axis"};

typedef struct action {
    int64_t time_ns;
    int64_t written_value; /* in 1 / VALUE_ONE */
    const char *name;
    uint32_t line;
    uint32_t verb;
    uint32_t index; /* of the button or axis, once bound */
    int32_t value;  /* in the axis's units, once bound */
} action;

struct pawl_script {
    pawl_lines lines; /* holds the names */
    action *actions;
    uint32_t count;
    uint32_t capacity;
    uint32_t played;
};

/* ---- Reading ---- */

static pawl_result read_verb(char **line, action *next, pawl_error *error) {
    const char *word = pawl_line_next_word(line);
    if (word == NULL) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED,
                         "expected press, release or axis after the time");
    }
    for (uint32_t i = 0; i < VERB_COUNT; i++) {
        if (strcasecmp(word, VERBS[i]) == 0) {
            next->verb = i;
            return PAWL_OK;
        }
    }
    return pawl_fail(error, PAWL_ERROR_MALFORMED, "expected press, release or axis, not \"%s\"",
                     word);
}

static pawl_result read_operands(char **line, action *next, pawl_error *error) {
    next->name = pawl_line_next_word(line);
    if (next->name == NULL) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED, "%s needs the name of %s", VERBS[next->verb],
                         next->verb == VERB_AXIS ? "an axis" : "a button");
    }
    if (next->verb == VERB_AXIS) {
        const char *value = pawl_line_next_word(line);
        if (value == NULL) {
            return pawl_fail(error, PAWL_ERROR_MALFORMED, "axis %s needs a value", next->name);
        }
        if (pawl_parse_decimal(value, VALUE_DECIMALS, -INT32_MAX * VALUE_ONE, INT32_MAX * VALUE_ONE,
                               &next->written_value, NULL) != PAWL_OK) {
            return pawl_fail(error, PAWL_ERROR_MALFORMED,
                             "expected a value for %s such as -0.5, not \"%s\"", next->name, value);
        }
    }
    const char *extra = pawl_line_next_word(line);
    if (extra != NULL) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED, "unexpected \"%s\" after the action", extra);
    }
    return PAWL_OK;
}

static pawl_result read_action(char *line, action *next, pawl_error *error) {
    const char *time = pawl_line_next_word(&line);
    if (pawl_parse_decimal(time, PAWL_MILLISECOND_DECIMALS, 0, LATEST_NS, &next->time_ns, NULL) !=
        PAWL_OK) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED,
                         "expected a time in milliseconds, from 0 to a year, not \"%s\"", time);
    }
    const pawl_result result = read_verb(&line, next, error);
    return result != PAWL_OK ? result : read_operands(&line, next, error);
}

/* The file's size is limited, and so the count. */
static bool append(pawl_script *script, const action *next) {
    if (script->count == script->capacity) {
        const uint32_t capacity = script->capacity * 2 + 64;
        action *grown = realloc(script->actions, capacity * sizeof *grown);
        if (grown == NULL) {
            return false;
        }
        script->actions = grown;
        script->capacity = capacity;
    }
    script->actions[script->count++] = *next;
    return true;
}

static int compare_times(const void *first, const void *second) {
    const action *a = first;
    const action *b = second;
    if (a->time_ns != b->time_ns) {
        return a->time_ns < b->time_ns ? -1 : 1;
    }
    return (a->line > b->line) - (a->line < b->line);
}

static pawl_result read_actions(pawl_script *script, pawl_error *error) {
    for (char *line; (line = pawl_lines_next(&script->lines)) != NULL;) {
        action next = {.line = script->lines.number};
        pawl_error cause;
        if (read_action(line, &next, &cause) != PAWL_OK) {
            return pawl_lines_fail(&script->lines, error, "%s", cause.message);
        }
        if (!append(script, &next)) {
            return pawl_fail(error, PAWL_ERROR_MEMORY, "no memory for %s", script->lines.path);
        }
    }
    if (script->count > 0) {
        qsort(script->actions, script->count, sizeof(action), compare_times);
    }
    return PAWL_OK;
}

pawl_result pawl_script_load(const char *path, pawl_script **script, pawl_error *error) {
    pawl_script *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return pawl_fail(error, PAWL_ERROR_MEMORY, "no memory for %s", path);
    }
    pawl_result result = pawl_lines_open(&made->lines, path, error);
    if (result != PAWL_OK) {
        free(made);
        return result;
    }
    result = read_actions(made, error);
    if (result != PAWL_OK) {
        pawl_script_destroy(made);
        return result;
    }
    *script = made;
    return PAWL_OK;
}

void pawl_script_destroy(pawl_script *script) {
    if (script != NULL) {
        pawl_lines_close(&script->lines);
        free(script->actions);
        free(script);
    }
}

/* ---- Binding ---- */

static const char *control_name(const pawl_game *game, bool is_axis, uint32_t index) {
    return is_axis ? game->axes[index].name : game->buttons[index].name;
}

static pawl_result bind_name(action *step, const pawl_game *game, pawl_error *error) {
    const bool is_axis = step->verb == VERB_AXIS;
    const uint32_t count = is_axis ? game->axis_count : game->button_count;
    for (step->index = 0; step->index < count; step->index++) {
        if (strcasecmp(step->name, control_name(game, is_axis, step->index)) == 0) {
            return PAWL_OK;
        }
    }
    char known[PAWL_MAX_MESSAGE_BYTES] = "none";
    for (size_t i = 0, used = 0; i < count; i++, used = strlen(known)) {
        (void)snprintf(known + used, sizeof known - used, "%s%s", i > 0 ? ", " : "",
                       control_name(game, is_axis, (uint32_t)i));
    }
    return pawl_fail(error, PAWL_ERROR_MALFORMED, "%s has no %s \"%s\"; it has %s", game->name,
                     is_axis ? "axis" : "button", step->name, known);
}

/* Rounds halves away from zero. */
static int32_t scale(int64_t written_value, int64_t units) {
    const int64_t half = written_value < 0 ? -VALUE_ONE / 2 : VALUE_ONE / 2;
    return (int32_t)((written_value * units + half) / VALUE_ONE);
}

static pawl_result bind_value(action *step, const pawl_axis_def *axis, pawl_error *error) {
    if (axis->kind == PAWL_AXIS_RELATIVE) {
        step->value = scale(step->written_value, 1);
        return PAWL_OK;
    }
    const bool is_angle = axis->kind == PAWL_AXIS_ANGLE;
    if (llabs(step->written_value) > VALUE_ONE) {
        return pawl_fail(error, PAWL_ERROR_MALFORMED, "%s takes a value from -1 to 1%s", axis->name,
                         is_angle ? ", in half turns" : "");
    }
    step->value = scale(step->written_value, is_angle ? HALF_TURN_UNITS : PAWL_AXIS_ONE);
    if (step->value == HALF_TURN_UNITS) {
        step->value = -HALF_TURN_UNITS;
    }
    return PAWL_OK;
}

pawl_result pawl_script_bind(pawl_script *script, const pawl_game *game, pawl_error *error) {
    for (uint32_t i = 0; i < script->count; i++) {
        action *step = &script->actions[i];
        pawl_error cause;
        if (bind_name(step, game, &cause) != PAWL_OK ||
            (step->verb == VERB_AXIS &&
             bind_value(step, &game->axes[step->index], &cause) != PAWL_OK)) {
            const pawl_lines place = {.path = script->lines.path, .number = step->line};
            return pawl_lines_fail(&place, error, "%s", cause.message);
        }
    }
    return PAWL_OK;
}

/* ---- Playing ---- */

int64_t pawl_script_next_ns(const pawl_script *script) {
    return script->played < script->count ? script->actions[script->played].time_ns : INT64_MAX;
}

void pawl_script_play(pawl_script *script, int64_t time_ns, pawl_controls controls) {
    while (script->played < script->count && pawl_script_next_ns(script) <= time_ns) {
        const action *step = &script->actions[script->played++];
        if (step->verb == VERB_AXIS) {
            controls.set_axis(controls.user, step->index, step->value);
        } else {
            controls.set_button(controls.user, step->index, step->verb == VERB_PRESS);
        }
    }
}

uint32_t pawl_script_actions_left(const pawl_script *script) {
    return script->count - script->played;
}
