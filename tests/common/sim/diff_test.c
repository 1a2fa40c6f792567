/* Naming and printing the fields in which states differ. */
#include "tests/common/sim/fixture.h"

#include <pawl/diff.h>

#include <stdio.h>

typedef struct point {
    int32_t x;
    int32_t y;
} point;

typedef struct body {
    int64_t fine;
    uint64_t id;
    point velocity;
    int8_t levels[8];
    char label[32];
} body;

static const pawl_field point_fields[] = {PAWL_FIXED(point, x), PAWL_FIXED(point, y)};
static const pawl_type point_type = PAWL_TYPE(point, point_fields);
static const pawl_field body_fields[] = {
    PAWL_FIELD(body, fine, PAWL_FIELD_SIGNED, 1, 63, NULL),
    PAWL_UNSIGNED(body, id),
    PAWL_STRUCT(body, velocity, &point_type),
    PAWL_FIELD(body, levels, PAWL_FIELD_SIGNED, 8, 0, NULL),
    PAWL_TEXT(body, label),
};
static const pawl_type body_type = PAWL_TYPE(body, body_fields);
static const pawl_type opaque_type = {NULL, 0, 2};

typedef struct scene {
    pawl_state *state;
    point *gravity;
    body *bodies;
    uint8_t *opaque;
} scene;

static scene make_scene(uint32_t body_count) {
    pawl_layout layout = {0};
    pawl_layout_add_fixed(&layout, "gravity", &point_type);
    pawl_layout_add_array(&layout, "bodies", &body_type, 20);
    pawl_layout_add_fixed(&layout, "blob", &opaque_type);
    pawl_state *state = NULL;
    cr_assert_eq(pawl_state_create(&layout, false, &state, NULL), PAWL_OK);
    state->arrays[1].count = body_count;
    return (scene){state, state->arrays[0].items, state->arrays[1].items, state->arrays[2].items};
}

static void assert_is(const pawl_difference *difference, const char *path, const char *first,
                      const char *second) {
    cr_assert_str_eq(difference->path, path);
    cr_assert_str_eq(difference->first, first);
    cr_assert_str_eq(difference->second, second);
}

Test(diff, names_each_field_in_the_order_of_the_snapshot) {
    const scene one = make_scene(13);
    const scene two = make_scene(14);
    one.bodies[12].velocity.x = 0x14000;
    two.bodies[12].velocity.x = 0x14001;
    one.gravity->y = INT32_MIN;
    two.gravity->y = -1;
    one.bodies[0] = (body){.fine = INT64_MIN, .id = UINT64_MAX, .levels[7] = -128};
    two.bodies[0].fine = INT64_MAX;
    two.bodies[13].id = 5;
    two.opaque[1] = 255;
    pawl_difference list[7];
    cr_assert_eq(pawl_state_diff(one.state, two.state, list, 7), 7);
    assert_is(&list[0], "bodies.count", "13", "14");
    assert_is(&list[1], "gravity.y", "-32768.00000 (0x80000000)", "-0.00002 (0xffffffff)");
    assert_is(&list[2], "bodies[0].fine", "-1.0000000000000000000 (0x8000000000000000)",
              "0.9999999999999999999 (0x7fffffffffffffff)");
    assert_is(&list[3], "bodies[0].id", "18446744073709551615", "0");
    assert_is(&list[4], "bodies[0].levels[7]", "-128", "0");
    assert_is(&list[5], "bodies[12].velocity.x", "1.25000 (0x00014000)", "1.25002 (0x00014001)");
    assert_is(&list[6], "blob.bytes[1]", "0", "255");
    cr_assert_eq(pawl_state_diff(one.state, two.state, &list[6], 1), 7);
    cr_assert_eq(pawl_state_diff(one.state, two.state, NULL, 0), 7);
    cr_assert_eq(pawl_state_diff(one.state, one.state, NULL, 0), 0);
    pawl_state_destroy(one.state);
    pawl_state_destroy(two.state);
}

Test(diff, decimals_are_the_nearest_and_tell_neighbours_apart) {
    const scene one = make_scene(0);
    const scene two = make_scene(0);
    for (int32_t value = -70000; value < 70000; value += 7) {
        pawl_difference difference;
        char expected[PAWL_FIELD_VALUE_BYTES];
        one.gravity->x = value;
        two.gravity->x = value + 1;
        pawl_state_diff(one.state, two.state, &difference, 1);
        /* The nudge makes printf round ties away from zero. */
        (void)snprintf(expected, sizeof expected, "%.5f (0x%08x)", value / 65536.0 * (1 + 1e-12),
                       (uint32_t)value);
        cr_assert_str_eq(difference.first, expected);
        cr_assert_neq(memcmp(difference.first, difference.second, strcspn(expected, " ")), 0);
    }
    pawl_state_destroy(one.state);
    pawl_state_destroy(two.state);
}

Test(diff, text_is_escaped_and_never_cut) {
    const scene one = make_scene(2);
    const scene two = make_scene(2);
    one.bodies[0] = (body){.label = "Zo\xC3\xAB"};
    two.bodies[0] = (body){.label = "a\"\n\0z"};
    memset(one.bodies[1].label, 1, 30);
    memset(two.bodies[1].label, 1, 17);
    pawl_difference list[2];
    cr_assert_eq(pawl_state_diff(one.state, two.state, list, 2), 2);
    assert_is(&list[0], "bodies[0].label", "\"Zo\xC3\xAB\"", "\"a\\x22\\x0a\\x00z\"");
    cr_assert_str_eq(list[1].path, "bodies[1].label[16..31]");
    cr_assert_str_eq(list[1].second, "\"\\x01\"");
    pawl_state_destroy(one.state);
    pawl_state_destroy(two.state);
}

Test(diff, any_flipped_bit_is_one_difference_that_prints_differently) {
    const scene one = make_scene(2);
    const scene two = make_scene(2);
    for (uint32_t i = 0; i < 3; i++) {
        const pawl_array *array = &two.state->arrays[i];
        uint8_t *bytes = array->items;
        for (uint32_t bit = 0; bit < array->count * array->item_bytes * 8; bit++) {
            pawl_difference difference;
            bytes[bit / 8] = (uint8_t)(1U << bit % 8);
            cr_assert_eq(pawl_state_diff(one.state, two.state, &difference, 1), 1);
            cr_assert_str_neq(difference.first, difference.second);
            bytes[bit / 8] = 0;
        }
    }
    pawl_state_destroy(one.state);
    pawl_state_destroy(two.state);
}

static void append_line(void *user, const char *path, const char *value) {
    const size_t length = strlen(user);
    (void)snprintf((char *)user + length, SNAPSHOT_BYTES - length, "%s=%s\n", path, value);
}

Test(diff, a_visit_lists_every_field) {
    const scene empty = make_scene(0);
    char lines[SNAPSHOT_BYTES] = "";
    empty.gravity->y = -98304;
    pawl_state_visit(empty.state, append_line, lines);
    cr_assert_str_eq(lines, "bodies.count=0\ngravity.x=0.00000 (0x00000000)\n"
                            "gravity.y=-1.50000 (0xfffe8000)\nblob.bytes[0]=0\nblob.bytes[1]=0\n");
    pawl_state_destroy(empty.state);
}

Test(diff, the_tick_and_the_players_have_fields_too) {
    pawl_sim *sim = make_sim(&tally_game);
    draft next;
    draft_next(&next, sim);
    draft_change(&next, PAWL_ROSTER_JOIN, 1);
    next.inputs[1].axes[TALLY_WHEEL] = -4;
    run(sim, &next);
    char lines[SNAPSHOT_BYTES] = "";
    pawl_state_visit(pawl_sim_state(sim), append_line, lines);
    cr_assert_not_null(strstr(lines, "\nmatch.tick=1\n"));
    cr_assert_not_null(strstr(lines, "\nplayers[1].name=\"Ada\"\n"));
    cr_assert_not_null(strstr(lines, "\nplayers[1].input.axes[2]=-4\n"));
    pawl_sim_destroy(sim);
}
