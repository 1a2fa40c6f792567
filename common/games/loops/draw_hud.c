/* Draws what lies over the room: the loop's clock, the clones, the keys and the banners. */
#include "common/games/loops/draw.h"

#include <math.h>

#define CLOCK_WIDTH 520.0F
#define BANNER_Y 70.0F /* low enough for the panel of results to hide all of it */

static pawl_point on_clock(const loops_scene *scene, uint32_t tick, float y) {
    const float fraction = (float)tick / (float)pawl_loops_loop_ticks(scene->game.setup);
    return pawl_point_at((fraction - 0.5F) * CLOCK_WIDTH, y);
}

/* The marks below it are the moments at which clones grab and fire. */
static void draw_clock(const loops_scene *scene) {
    const loops_game *game = &scene->game;
    pawl_draw_list *list = scene->list;
    const uint32_t ticks = pawl_loops_loop_ticks(game->setup);
    const float left = (float)(ticks - game->match->tick) *
                       (float)pawl_tick_step_ns(game->setup->tick_rate) / 1e9F;
    const pawl_color color = pawl_rgba(left < 3 ? 0xFF7A6B : LOOPS_COLOR_PALE, 1);
    list->space = PAWL_SPACE_TOP;
    pawl_draw_line(list, on_clock(scene, 0, -46), on_clock(scene, ticks, -46), 6,
                   pawl_rgba(LOOPS_COLOR_WALL, 1));
    pawl_draw_line(list, on_clock(scene, 0, -46), on_clock(scene, game->match->tick, -46), 6,
                   color);
    pawl_draw_text(list, on_clock(scene, 0, -24), 20, PAWL_ALIGN_LEFT, color, "LOOP %u",
                   game->match->loop);
    pawl_draw_text(list, on_clock(scene, ticks, -24), 20, PAWL_ALIGN_RIGHT, color, "%.1f s",
                   (double)left);
    const loops_cue *cues = game->arrays[LOOPS_ARRAY_TAPE].items;
    for (uint32_t i = 0; i < game->arrays[LOOPS_ARRAY_TAPE].count; i++) {
        if (cues[i].pressed & (1U << LOOPS_BUTTON_GRAB | 1U << LOOPS_BUTTON_FIRE)) {
            pawl_draw_disc(list, on_clock(scene, cues[i].tick, -58), 3,
                           pawl_loops_run_color(&game->runs[cues[i].run]));
        }
    }
}

static void draw_corners(const loops_scene *scene) {
    const loops_game *game = &scene->game;
    pawl_draw_list *list = scene->list;
    const pawl_color pale = pawl_rgba(LOOPS_COLOR_PALE, 0.8F);
    uint32_t clones = 0;
    for (uint32_t i = 0; i < loops_run_count(game); i++) {
        clones += (game->runs[i].flags & LOOPS_RUN_LIVE) == 0;
    }
    list->space = PAWL_SPACE_TOP_LEFT;
    pawl_draw_text(list, pawl_point_at(24, -28), 20, PAWL_ALIGN_LEFT, pale, "%.*s",
                   LOOPS_TEXT_BYTES, game->match->title);
    list->space = PAWL_SPACE_TOP_RIGHT;
    pawl_draw_text(list, pawl_point_at(-24, -28), 18, PAWL_ALIGN_RIGHT, pale, "clones %u of %u",
                   clones, (uint32_t)game->setup->settings[LOOPS_SETTING_CLONES]);
    list->space = PAWL_SPACE_BOTTOM;
    const bool is_done = scene->own != NULL && (scene->own->flags & LOOPS_RUN_DONE);
    pawl_draw_text(list, pawl_point_at(0, 22), 15, PAWL_ALIGN_CENTER, pawl_color_fade(pale, 0.7F),
                   "%s",
                   is_done ? "The loop ends early once everyone has asked for the rewind"
                           : "A D  run      Space  jump      E  grab or drop      Click  fire      "
                             "R  rewind      Backspace  erase my clones");
}

static void draw_banner(const loops_scene *scene) {
    pawl_draw_list *list = scene->list;
    const float flash = scene->memory->flash;
    list->space = PAWL_SPACE_CENTER;
    if (pawl_state_has_ended(scene->view->current)) {
        pawl_draw_box(list, pawl_point_at(0, BANNER_Y), pawl_point_at(270, 44), 0, 14, 0,
                      pawl_rgba(LOOPS_COLOR_VOID, 0.85F));
        pawl_draw_text(list, pawl_point_at(0, BANNER_Y), 40, PAWL_ALIGN_CENTER,
                       pawl_rgba(LOOPS_COLOR_EXIT, 1), "Solved in loop %u",
                       scene->game.match->loop);
    } else if (flash > 0) {
        pawl_draw_box(list, pawl_point_at(0, 0), list->screen_size, 0, 0, 0,
                      pawl_rgba(0x8FA3D9, 0.35F * flash * flash));
        pawl_draw_text(list, pawl_point_at(0, 130), 56, PAWL_ALIGN_CENTER,
                       pawl_rgba(LOOPS_COLOR_PALE, sqrtf(flash)), "LOOP %u",
                       scene->game.match->loop);
    }
}

void pawl_loops_draw_hud(const loops_scene *scene) {
    draw_clock(scene);
    draw_corners(scene);
    draw_banner(scene);
}
