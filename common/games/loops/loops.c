/* The table of loops: its controls, its settings and its entry points. */
#include "common/games/loops/draw.h"

static const pawl_button_def buttons[] = {
    [LOOPS_BUTTON_JUMP] = {"jump", "space w up pad-a"},
    [LOOPS_BUTTON_GRAB] = {"grab", "e mouse-right pad-x"},
    [LOOPS_BUTTON_FIRE] = {"fire", "f mouse-left pad-right-trigger"},
    [LOOPS_BUTTON_REWIND] = {"rewind", "r pad-y"},
    [LOOPS_BUTTON_ERASE] = {"erase", "backspace pad-left-shoulder"},
};

static const pawl_axis_def axes[] = {
    [LOOPS_AXIS_MOVE_X] = {"move_x", "a/d left/right pad-left-x", PAWL_AXIS_ABSOLUTE},
    [LOOPS_AXIS_AIM] = {"aim", "pointer pad-right-stick", PAWL_AXIS_ANGLE},
};

static const pawl_setting_def settings[] = {
    [LOOPS_SETTING_LOOP_SECONDS] = {"loop_seconds", "the length of a loop", 20, 1, 60},
    [LOOPS_SETTING_CLONES] = {"clones", "the most clones; the oldest make way", 24, 0,
                              LOOPS_MAX_CLONES},
};

const pawl_game pawl_loops_game = {
    PAWL_GAME_HEADER,
    .name = "loops",
    .version = 1,
    .button_count = PAWL_COUNT(buttons),
    .buttons = buttons,
    .axis_count = PAWL_COUNT(axes),
    .axes = axes,
    .setting_count = PAWL_COUNT(settings),
    .settings = settings,
    .describe = pawl_loops_describe,
    .init = pawl_loops_init,
    .step = pawl_loops_step,
    .check = pawl_loops_check,
    .poses = pawl_loops_poses,
    .bot = pawl_loops_bot,
    .bot_memory_bytes = sizeof(loops_bot_memory),
    .draw = pawl_loops_draw,
    .draw_memory_bytes = sizeof(loops_draw_memory),
    .draw_debug = pawl_loops_draw_debug,
    .flags = PAWL_GAME_FIXED_TICKS,
    .slot_count = 4,
};
