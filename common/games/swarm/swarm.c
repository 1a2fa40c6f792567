/* Swarm's table: its controls, its settings and its entry points. */
#include "common/games/swarm/command.h"
#include "common/games/swarm/draw.h"

static const pawl_button_def buttons[] = {
    [SWARM_BUTTON_PAUSE] = {"pause", "space pad-start"},
};

static const pawl_setting_def settings[] = {
    [SWARM_SETTING_UNITS] = {"units", "in each army", 250, 1, SWARM_MAX_ARMY_UNITS},
    [SWARM_SETTING_JOIN_SECONDS] = {"join_seconds", "for others to join once two players are in",
                                    30, 0, 86400},
};

const pawl_game pawl_swarm_game = {
    PAWL_GAME_HEADER,
    .name = "swarm",
    .version = 1,
    .button_count = PAWL_COUNT(buttons),
    .buttons = buttons,
    .setting_count = PAWL_COUNT(settings),
    .settings = settings,
    .describe = pawl_swarm_describe,
    .init = pawl_swarm_init,
    .step = pawl_swarm_step,
    .check = pawl_swarm_check,
    .poses = pawl_swarm_poses,
    .bot = pawl_swarm_bot,
    .bot_memory_bytes = sizeof(swarm_bot_memory),
    .draw = pawl_swarm_draw,
    .draw_memory_bytes = sizeof(swarm_draw_memory),
    .point = pawl_swarm_point,
    .parse_command = pawl_swarm_parse_command,
    .format_command = pawl_swarm_format_command,
    .flags = PAWL_GAME_FIXED_TICKS | PAWL_GAME_LOCKSTEP,
    .slot_count = SWARM_MAX_ARMIES,
    .tick_rate = {20, 1},
};
