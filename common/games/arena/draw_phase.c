/* Draws where the match stands: the lobby, the countdown, the round's clock and the winner. */
#include "common/games/arena/draw.h"

#include <stdio.h>

/* In screen units. */
#define BANNER_Y (-43.0F)
#define BANNER_HALF_WIDTH 150.0F
#define HEADLINE_Y 150.0F

enum {
    LINE_BYTES = 96
};

static uint32_t seconds_left(const arena_match *match) {
    return (uint32_t)((match->phase_ns + PAWL_SECOND_NS - 1) / PAWL_SECOND_NS);
}

/* A title over a detail, at the window's top. */
static void draw_banner(pawl_draw_list *list, const char *title, const char *detail) {
    const pawl_point center = {0, list->screen_size.y / 2 + BANNER_Y};
    pawl_arena_draw_panel(list, center, pawl_point_at(BANNER_HALF_WIDTH, 27), 1);
    pawl_draw_text(list, arena_shift(center, 0, 9), 18, PAWL_ALIGN_CENTER,
                   pawl_rgba(ARENA_COLOR_TEXT, 1), "%s", title);
    pawl_draw_text(list, arena_shift(center, 0, -13), 12, PAWL_ALIGN_CENTER,
                   pawl_rgba(ARENA_COLOR_DIM_TEXT, 1), "%s", detail);
}

static void draw_headline(pawl_draw_list *list, const char *text, const char *caption,
                          pawl_color color) {
    const pawl_point center = {0, HEADLINE_Y};
    pawl_arena_draw_panel(list, center, pawl_point_at(170, 46), 1);
    pawl_draw_text(list, arena_shift(center, 0, 12), 38, PAWL_ALIGN_CENTER, color, "%s", text);
    pawl_draw_text(list, arena_shift(center, 0, -26), 15, PAWL_ALIGN_CENTER,
                   pawl_rgba(ARENA_COLOR_TEXT, 1), "%s", caption);
}

static const char *lobby_prompt(const arena_scene *scene) {
    for (uint32_t i = 0; i < scene->view->own_slot_count; i++) {
        const arena_fighter *own = arena_find_fighter(scene->state, scene->view->own_slots[i]);
        if (own != NULL && !own->is_ready) {
            return scene->view->own_slot_count > 1 ? "each presses ready" : "press R when ready";
        }
    }
    return "waiting for players";
}

static void draw_lobby(const arena_scene *scene, const arena_match *match) {
    const arena_headcount heads = pawl_arena_count_heads(scene->state);
    char title[LINE_BYTES];
    char wait[LINE_BYTES / 2] = "";
    char detail[LINE_BYTES];
    (void)snprintf(title, sizeof title, "LOBBY  \u00B7  %u OF %u READY", heads.ready,
                   heads.present);
    if (heads.ready > 0) {
        (void)snprintf(wait, sizeof wait, "  \u00B7  %u s left", seconds_left(match));
    }
    (void)snprintf(detail, sizeof detail, "%s%s", lobby_prompt(scene), wait);
    draw_banner(scene->list, title, detail);
}

static void draw_round(const arena_scene *scene, const arena_match *match) {
    const int64_t *settings = scene->view->setup->settings;
    const uint32_t seconds = match->phase == ARENA_PHASE_ROUND
                                 ? seconds_left(match)
                                 : (uint32_t)settings[ARENA_SETTING_ROUND_SECONDS];
    const uint32_t kills = (uint32_t)settings[ARENA_SETTING_KILLS];
    char total[LINE_BYTES / 2] = "";
    char title[LINE_BYTES];
    char detail[LINE_BYTES] = "over";
    if (settings[ARENA_SETTING_ROUNDS] > 0) {
        (void)snprintf(total, sizeof total, " OF %u", (uint32_t)settings[ARENA_SETTING_ROUNDS]);
    }
    (void)snprintf(title, sizeof title, "ROUND %u%s", match->round_number, total);
    if (match->phase <= ARENA_PHASE_ROUND) {
        (void)snprintf(detail, sizeof detail, "first to %u %s  \u00B7  %u:%02u", kills,
                       kills == 1 ? "kill" : "kills", seconds / 60, seconds % 60);
    } else if (settings[ARENA_SETTING_ROUNDS] == 0 && scene->own_slot != PAWL_NO_SLOT) {
        (void)snprintf(detail, sizeof detail, "press R for a rematch");
    }
    draw_banner(scene->list, title, detail);
}

static void draw_winner(const arena_scene *scene, const arena_match *match) {
    if (match->winner_slot == PAWL_NO_SLOT) {
        draw_headline(scene->list, "DRAW", "TIME IS UP", pawl_rgba(ARENA_COLOR_DIM_TEXT, 1));
        return;
    }
    char label[PAWL_NAME_BYTES];
    pawl_arena_label(match->winner_name, label);
    draw_headline(scene->list, label, match->is_decided ? "WINS THE MATCH" : "WINS THE ROUND",
                  pawl_arena_slot_color(scene->state, match->winner_slot));
}

/* The edges glow in the winner's colour, and the middle stays clear for the shot. */
static void draw_finale(const arena_scene *scene, const arena_match *match) {
    pawl_draw_list *list = scene->list;
    arena_set_pen(list, PAWL_BLEND_ADD, 40);
    pawl_draw_box(list, pawl_point_at(0, 0),
                  pawl_point_at(list->screen_size.x / 2, list->screen_size.y / 2), 0, 0, 24,
                  pawl_color_fade(pawl_arena_slot_color(scene->state, match->winner_slot), 0.35F));
    arena_set_pen(list, PAWL_BLEND_OVER, 0);
}

static void draw_notice(pawl_draw_list *list, const arena_match *match) {
    const float opacity = fminf((float)match->notice_ns / (float)PAWL_SECOND_NS, 1);
    const pawl_point center = {0, 96 - list->screen_size.y / 2};
    float letters = 0;
    for (const char *byte = match->notice; *byte != 0; byte++) {
        letters += ((uint8_t)*byte & 0xC0) != 0x80 ? 1.0F : 0.0F;
    }
    if (opacity > 0 && letters > 0) {
        pawl_arena_draw_panel(list, center, pawl_point_at(letters * 5 + 16, 16), opacity);
        pawl_draw_text(list, center, 15, PAWL_ALIGN_CENTER, pawl_rgba(ARENA_COLOR_FIRE, opacity),
                       "%s", match->notice);
    }
}

void pawl_arena_draw_phase(const arena_scene *scene) {
    const arena_match *match = arena_match_of(scene->state);
    scene->list->space = PAWL_SPACE_CENTER;
    if (match->phase == ARENA_PHASE_LOBBY) {
        draw_lobby(scene, match);
    } else {
        draw_round(scene, match);
    }
    if (match->phase == ARENA_PHASE_COUNTDOWN) {
        char number[LINE_BYTES];
        (void)snprintf(number, sizeof number, "%u", seconds_left(match));
        draw_headline(scene->list, number, "GET READY", pawl_rgba(ARENA_COLOR_TEXT, 1));
    } else if (match->phase == ARENA_PHASE_FINALE) {
        draw_finale(scene, match);
    } else if (match->phase == ARENA_PHASE_RESULT) {
        draw_winner(scene, match);
    }
    draw_notice(scene->list, match);
    scene->list->space = PAWL_SPACE_WORLD;
}
