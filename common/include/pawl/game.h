/* The table that a game fills in. Hosts know a game only through it. */
#ifndef PAWL_GAME_H
#define PAWL_GAME_H

#include <pawl/record.h>
#include <pawl/state.h>

PAWL_BEGIN_DECLARATIONS

enum {
    PAWL_GAME_INTERFACE = 1,
    PAWL_MAX_EVENTS = 256, /* in one step; later ones are dropped, and never affect the state */
    PAWL_EVENT_VALUES = 4
};

/* ---- What a game declares ---- */

/* `bindings` are the window's default keys: see docs/client.md. */
typedef struct pawl_button_def {
    const char *name;
    const char *bindings;
} pawl_button_def;

typedef enum pawl_axis_kind {
    PAWL_AXIS_ABSOLUTE, /* a stick: PAWL_AXIS_ONE is 1.0, and it centres when its player drops */
    PAWL_AXIS_RELATIVE, /* a mouse: the motion since the tick before */
    PAWL_AXIS_ANGLE     /* a direction: 65,536 units are a turn, anticlockwise from +x */
} pawl_axis_kind;

typedef struct pawl_axis_def {
    const char *name;
    const char *bindings;
    uint32_t kind; /* a pawl_axis_kind */
} pawl_axis_def;

typedef struct pawl_setting_def {
    const char *name;
    const char *help;
    int64_t default_value;
    int64_t minimum;
    int64_t maximum;
} pawl_setting_def;

/* ---- What a game is given ---- */

/* The same for a whole match, on every machine. */
typedef struct pawl_setup {
    uint32_t struct_size;
    uint32_t slot_count;
    pawl_tick_rate tick_rate;
    uint64_t seed;
    int64_t settings[PAWL_MAX_SETTINGS]; /* in the order of the game's table, and in range */
} pawl_setup;

typedef enum pawl_player_status {
    PAWL_PLAYER_ABSENT,
    PAWL_PLAYER_PRESENT,
    PAWL_PLAYER_DROPPED
} pawl_player_status;

/* What Pawl itself keeps in the state for each slot. An empty slot is all zeros. */
typedef struct pawl_player {
    uint64_t id;
    uint64_t join_tick;
    char name[PAWL_NAME_BYTES];
    pawl_input input;         /* of the last tick */
    uint32_t status;          /* a pawl_player_status */
    uint32_t press_count;     /* since the join */
    uint32_t last_command_id; /* 0 before the first */
} pawl_player;

/* The tick of a match's state. */
uint64_t pawl_state_tick(const pawl_state *state);

/* The player in a slot of a match's state. Never NULL. */
const pawl_player *pawl_state_player(const pawl_state *state, uint32_t slot);

/* Something for the presentation, such as a shot or a hit. Prediction matches events by type and
 * key, so take the key from the cause (the slot and the shot's number), never from the tick. */
typedef struct pawl_event {
    uint64_t key;
    uint32_t type;
    uint32_t slot;
    int32_t values[PAWL_EVENT_VALUES];
} pawl_event;

typedef struct pawl_step_context {
    uint32_t struct_size;
    uint32_t event_count;
    pawl_event *events; /* room for PAWL_MAX_EVENTS: use pawl_step_emit */
    const pawl_setup *setup;
} pawl_step_context;

void pawl_step_emit(pawl_step_context *context, pawl_event event);

typedef struct pawl_bot_context {
    uint32_t struct_size;
    uint32_t slot;
    const pawl_setup *setup;
    void *memory;  /* the bot's own `bot_memory_bytes`, which start as zeros */
    uint64_t seed; /* different for each bot, and constant */
    pawl_controls controls;
} pawl_bot_context;

/* Where something is, for the view to blend. Positions and the angle (radians) are Q16.16. */
typedef struct pawl_game_pose {
    uint32_t key; /* names the thing, such as by its body's index */
    uint32_t cut; /* changes when it must not be blended: on a teleport or a reuse of the key */
    int32_t x;
    int32_t y;
    int32_t angle;
} pawl_game_pose;

typedef struct pawl_view pawl_view;           /* <pawl/view.h> */
typedef struct pawl_draw_list pawl_draw_list; /* <pawl/draw.h> */

/* ---- The table ---- */

typedef struct pawl_game {
    uint32_t interface_version; /* start the table with PAWL_GAME_HEADER */
    uint32_t struct_size;
    const char *name;
    uint32_t version; /* raise it with every change that alters results */

    uint32_t button_count;
    const pawl_button_def *buttons;
    uint32_t axis_count;
    const pawl_axis_def *axes;
    uint32_t setting_count;
    const pawl_setting_def *settings;

    /* Adds the game's arrays and scratch to an empty layout. Pawl's own arrays follow them. */
    void (*describe)(const pawl_setup *setup, pawl_layout *layout);

    /* Makes state 0 from zeros. */
    pawl_result (*init)(pawl_state *state, const pawl_setup *setup, pawl_error *error);

    /* Runs one tick. The result may depend on the state, the record and the setup, and on nothing
     * else. Pawl's own part of the state (tick and players) already reflects the record. */
    void (*step)(pawl_state *state, const pawl_record *record, pawl_step_context *context);

    /* Checks a snapshot from a peer or a file. Whatever it accepts must be safe to step and draw.
     */
    pawl_result (*check)(const pawl_state *state, const pawl_setup *setup, pawl_error *error);

    /* ---- Optional from here on ---- */

    /* Writes at most `capacity` poses in rising order of key, and returns how many there are. */
    uint32_t (*poses)(const pawl_state *state, pawl_game_pose *poses, uint32_t capacity);

    /* Plays one tick for one slot. It need not be deterministic. */
    void (*bot)(const pawl_state *state, const pawl_bot_context *context);
    uint32_t bot_memory_bytes;

    /* Describes one frame. `memory` is its own, for particles and the like, and starts as zeros. */
    void (*draw)(const pawl_view *view, void *memory, pawl_draw_list *list);
    uint32_t draw_memory_bytes;
} pawl_game;

#define PAWL_GAME_HEADER .interface_version = PAWL_GAME_INTERFACE, .struct_size = sizeof(pawl_game)

/* The one symbol that a game's shared object exports. */
#define PAWL_GAME_SYMBOL "pawl_game_table"
#define PAWL_EXPORT_GAME(table)                                                                    \
    PAWL_BEGIN_DECLARATIONS                                                                        \
    __attribute__((visibility("default"))) const pawl_game *pawl_game_table(void);                 \
    PAWL_END_DECLARATIONS                                                                          \
    const pawl_game *pawl_game_table(void) {                                                       \
        return &(table);                                                                           \
    }

/* Whether the table is whole, within the limits, and of an interface that this release knows. */
pawl_result pawl_game_check(const pawl_game *game, pawl_error *error);

/* Bit n is set if axis n is of this kind. */
uint32_t pawl_game_axes_of_kind(const pawl_game *game, pawl_axis_kind kind);

PAWL_END_DECLARATIONS

#endif
