/* Arena's table: its controls, its settings and its entry points. */
#include "common/games/arena/arena.h"

#include "common/games/arena/bot.h"
#include "common/games/arena/draw.h"
#include "common/games/arena/rules.h"

static const pawl_button_def buttons[] = {
    [ARENA_BUTTON_FIRE] = {"fire", "mouse-left space pad-right-trigger pad-right-shoulder pad-x"},
    [ARENA_BUTTON_DASH] =
        {"dash", "mouse-right left-shift right-shift pad-left-trigger pad-left-shoulder pad-a"},
    [ARENA_BUTTON_READY] = {"ready", "r return pad-start"},
};

static const pawl_axis_def axes[] = {
    [ARENA_AXIS_MOVE_X] = {"move_x", "a/d left/right pad-left-x pad-left/pad-right",
                           PAWL_AXIS_ABSOLUTE},
    [ARENA_AXIS_MOVE_Y] = {"move_y", "s/w down/up pad-left-y pad-down/pad-up", PAWL_AXIS_ABSOLUTE},
    [ARENA_AXIS_AIM] = {"aim", "pointer pad-right-stick", PAWL_AXIS_ANGLE},
};

static const pawl_setting_def settings[] = {
    [ARENA_SETTING_OBJECTS] = {"objects", "loose crates and balls", 36, 0, ARENA_MAX_OBJECTS},
    [ARENA_SETTING_HEALTH] = {"health", "hits that take a player down", 4, 1, ARENA_MAX_HEALTH},
    [ARENA_SETTING_RICOCHETS] = {"ricochets", "times that a bullet bounces", 3, 0,
                                 ARENA_MAX_RICOCHETS},
    [ARENA_SETTING_ROUNDS] = {"rounds", "most rounds until the match ends; 0 plays on", 0, 0,
                              ARENA_MAX_SCORE},
    [ARENA_SETTING_KILLS] = {"kills", "kills that win a round", 2, 1, ARENA_MAX_SCORE},
    [ARENA_SETTING_LOBBY_SECONDS] = {"lobby_seconds", "wait for the others once one is ready", 5, 0,
                                     ARENA_MAX_PHASE_SECONDS},
    [ARENA_SETTING_COUNTDOWN_SECONDS] = {"countdown_seconds", "countdown before a round", 3, 0,
                                         ARENA_MAX_PHASE_SECONDS},
    [ARENA_SETTING_ROUND_SECONDS] = {"round_seconds", "time limit of a round", 20, 1,
                                     ARENA_MAX_PHASE_SECONDS},
    [ARENA_SETTING_RESULT_SECONDS] = {"result_seconds", "time that a winner is shown", 2, 0,
                                      ARENA_MAX_PHASE_SECONDS},
};

const pawl_game pawl_arena_game = {
    PAWL_GAME_HEADER,
    .name = "arena",
    .version = 1,
    .button_count = PAWL_COUNT(buttons),
    .buttons = buttons,
    .axis_count = PAWL_COUNT(axes),
    .axes = axes,
    .setting_count = PAWL_COUNT(settings),
    .settings = settings,
    .describe = pawl_arena_describe,
    .init = pawl_arena_init,
    .step = pawl_arena_step,
    .check = pawl_arena_check,
    .poses = pawl_arena_poses,
    .bot = pawl_arena_bot,
    .bot_memory_bytes = sizeof(arena_bot_memory),
    .draw = pawl_arena_draw,
    .draw_memory_bytes = sizeof(arena_draw_memory),
    .draw_debug = pawl_draw_physics,
    .parse_command = pawl_arena_parse_command,
};
