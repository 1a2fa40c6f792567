/* Draws the notices for connecting, waiting, reconnecting, refusal and the end of a match. */
#include "client/program/screens.h"

#include <math.h>
#include <string.h>

enum {
    ACCENT_RGB = 0x35E0FF,
    WARNING_RGB = 0xFFC04D,
    FAILURE_RGB = 0xFF4D6D,
    TITLE_RGB = 0xF2F6FF,
    DETAIL_RGB = 0x93A1C4,
    BACKDROP_RGB = 0x070A16,
    TOOTH_COUNT = 12,
    LINE_BYTES = 72 /* of the detail, at most, so that it fits any window */
};

static const float TURN = 6.2831853F;

static pawl_point on_wheel(float radius, float angle) {
    return pawl_point_at(radius * cosf(angle), 90 + radius * sinf(angle));
}

/* A ratchet wheel that advances one tooth at a time. */
static void draw_wheel(pawl_draw_list *list, int64_t time_ns, uint32_t rgb) {
    const int64_t tooth_ns = 400 * PAWL_MILLISECOND_NS;
    const float pitch = TURN / TOOTH_COUNT;
    const float phase = fminf((float)(time_ns % tooth_ns) / (float)tooth_ns * 2, 1);
    const float turned = -pitch * phase * phase * (3 - 2 * phase);
    const pawl_color color = pawl_rgba(rgb, 1);
    pawl_draw_glow(list, on_wheel(0, 0), 190, pawl_color_fade(color, 0.3F));
    for (uint32_t i = 0; i < TOOTH_COUNT; i++) {
        const float angle = turned + pitch * (float)i;
        pawl_draw_line(list, on_wheel(46, angle), on_wheel(60, angle + pitch), 4, color);
        pawl_draw_line(list, on_wheel(60, angle), on_wheel(46, angle), 4, color);
    }
    pawl_draw_ring(list, on_wheel(0, 0), 15, 4, color);
}

/* Breaks at a space if there is one, and never inside a letter. */
static size_t line_length(const char *text) {
    size_t length = strlen(text);
    if (length <= LINE_BYTES) {
        return length;
    }
    for (length = LINE_BYTES; length > LINE_BYTES / 2 && text[length] != ' ';) {
        length--;
    }
    while (((uint8_t)text[length] & 0xC0) == 0x80) {
        length++;
    }
    return length;
}

static void draw_notice(pawl_draw_list *list, const char *title, const char *detail, uint32_t rgb,
                        int64_t time_ns) {
    const float backdrop_opacity = list->item_count > 0 ? 0.8F : 1;
    list->space = PAWL_SPACE_CENTER;
    list->blend = PAWL_BLEND_OVER;
    list->softness = 0;
    pawl_draw_box(list, pawl_point_at(0, 0), list->screen_size, 0, 0, 0,
                  pawl_rgba(BACKDROP_RGB, backdrop_opacity));
    draw_wheel(list, time_ns, rgb);
    pawl_draw_text(list, pawl_point_at(0, -30), 40, PAWL_ALIGN_CENTER, pawl_rgba(TITLE_RGB, 1),
                   "%s", title);
    for (pawl_point place = {0, -82}; *detail != 0; place.y -= 30) {
        const size_t length = line_length(detail);
        pawl_draw_text(list, place, 20, PAWL_ALIGN_CENTER, pawl_rgba(DETAIL_RGB, 1), "%.*s",
                       (int)length, detail);
        detail += length + strspn(detail + length, " ");
    }
    list->space = PAWL_SPACE_BOTTOM;
    pawl_draw_text(list, pawl_point_at(0, 40), 15, PAWL_ALIGN_CENTER, pawl_rgba(DETAIL_RGB, 0.7F),
                   "Escape leaves");
}

static const char *failure_title(const pawl_error *error) {
    return error->result == PAWL_ERROR_UNREACHABLE ? "No answer from the server" : "Cannot play";
}

void pawl_screen_draw(const pawl_screen *screen, pawl_draw_list *list) {
    switch (screen->status) {
    case PAWL_CLIENT_CONNECTING:
        draw_notice(list, "Connecting", screen->address, ACCENT_RGB, screen->time_ns);
        break;
    case PAWL_CLIENT_WAITING:
        draw_notice(list, "Waiting for the match", "It starts when enough players are here.",
                    ACCENT_RGB, screen->time_ns);
        break;
    case PAWL_CLIENT_RECONNECTING:
        draw_notice(list, "Reconnecting",
                    "The server has gone silent. It keeps your place a while.", WARNING_RGB,
                    screen->time_ns);
        break;
    case PAWL_CLIENT_FAILED:
        draw_notice(list, failure_title(screen->error), screen->error->message, FAILURE_RGB, 0);
        break;
    case PAWL_CLIENT_ENDED:
        draw_notice(list, "The match is over", screen->end_text, ACCENT_RGB, 0);
        break;
    default:
        break;
    }
}
