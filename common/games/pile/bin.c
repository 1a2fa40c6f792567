/* Builds state 0: a closed bin that grows with its contents, a hoop, paddles and pieces. */
#include "common/games/pile/state.h"

enum {
    CELL = PAWL_RATIO(9, 10), /* of the starting grid: holds any piece at any angle */
    MIN_COLUMNS = 32,
    MIN_ROWS = 8,
    HEADROOM = PAWL_FIX(3),
    HALF_WALL = PAWL_FIX(1),
    PADDLE_GAP = PAWL_FIX(1), /* above the floor, so that no piece is pinched */
    PADDLE_TIP_SPEED = PAWL_FIX(3)
};

static fix16_t grid_bottom(const pile_bin *bin) {
    return PADDLE_GAP + 2 * bin->paddle_radius + CELL;
}

pile_bin pawl_pile_bin(const pawl_setup *setup) {
    const int32_t pieces = (int32_t)setup->settings[PILE_SETTING_BODIES];
    pile_bin bin = {0};
    bin.columns = pawl_fix_max((int32_t)pawl_sqrt_u64(4 * (uint64_t)pieces), MIN_COLUMNS);
    bin.half_width = bin.columns * CELL / 2;
    bin.paddle_radius = bin.half_width / 7;
    const int32_t rows = pawl_fix_max((pieces + bin.columns - 1) / bin.columns, MIN_ROWS);
    bin.height = grid_bottom(&bin) + rows * CELL + HEADROOM;
    bin.hoop = pawl_vec2_make(0, bin.height / 3 * 2);
    bin.hand_speed = PAWL_FIX(10) + bin.half_width / 5;
    return bin;
}

/* Keeps the first failure, after which nothing more is built. */
typedef struct builder {
    pawl_world world;
    pawl_error *error;
    pawl_result result;
    pawl_body_id body; /* the latest */
    pawl_shape_def shape;
} builder;

static void add_body(builder *build, pile_kind kind, pawl_vec2 position, fix16_t angle) {
    pawl_body_def def = pawl_body_default_def();
    def.type = kind == PILE_KIND_BIN ? PAWL_BODY_STATIC : PAWL_BODY_DYNAMIC;
    def.position = position;
    def.angle = angle;
    def.angular_damping = PAWL_RATIO(1, 10);
    def.user_data = pile_tag(kind, PAWL_NO_SLOT);
    build->shape = pawl_shape_default_def();
    build->shape.filter.category = kind;
    build->shape.has_contact_events = false;
    if (build->result == PAWL_OK) {
        build->result = pawl_body_create(&build->world, &def, &build->body, build->error);
    }
}

static void add_shape(builder *build, pawl_geometry geometry, fix16_t x, fix16_t y) {
    geometry = pawl_geometry_place(geometry, pawl_vec2_make(x, y), 0);
    if (build->result == PAWL_OK) {
        build->result = pawl_shape_create(&build->world, build->body, &build->shape, &geometry,
                                          NULL, build->error);
    }
}

static void add_bin(builder *build, const pile_bin *bin) {
    const pawl_geometry slab = pawl_box(bin->half_width + 2 * HALF_WALL, HALF_WALL);
    const pawl_geometry side = pawl_box(HALF_WALL, bin->height / 2 + HALF_WALL);
    add_body(build, PILE_KIND_BIN, pawl_vec2_make(0, 0), 0);
    add_shape(build, slab, 0, -HALF_WALL);
    add_shape(build, slab, 0, bin->height + HALF_WALL);
    add_shape(build, side, -bin->half_width - HALF_WALL, bin->height / 2);
    add_shape(build, side, bin->half_width + HALF_WALL, bin->height / 2);
    build->shape.is_sensor = true;
    build->shape.filter.mask = PILE_KIND_PIECE;
    add_shape(build, pawl_circle(PILE_HOOP_RADIUS), bin->hoop.x, bin->hoop.y);
}

/* `side` is -1 or 1. Both paddles sweep pieces up the middle. */
static void add_paddle(builder *build, const pile_bin *bin, pawl_body_id frame, int32_t side) {
    const fix16_t thickness = bin->paddle_radius / 10;
    const fix16_t arm = bin->paddle_radius - thickness;
    const pawl_vec2 axle = {side * (bin->half_width / 2), PADDLE_GAP + bin->paddle_radius};
    add_body(build, PILE_KIND_PADDLE, axle, 0);
    build->shape.density = PAWL_FIX(10);
    add_shape(build, pawl_capsule((pawl_vec2){-arm, 0}, (pawl_vec2){arm, 0}, thickness), 0, 0);
    add_shape(build, pawl_capsule((pawl_vec2){0, -arm}, (pawl_vec2){0, arm}, thickness), 0, 0);

    pawl_joint_def def =
        pawl_joint_def_at(&build->world, PAWL_JOINT_REVOLUTE, frame, build->body, axle);
    const int64_t metres = pawl_fix_to_int(bin->paddle_radius);
    def.drive.has_motor = true;
    def.drive.motor_speed = -side * pawl_fix_div(PADDLE_TIP_SPEED, bin->paddle_radius);
    /* The weight that it lifts grows with the square of its size, and the lever once more. */
    def.drive.max_motor_force_q16 = metres * metres * metres * PAWL_FIX(400);
    if (build->result == PAWL_OK) {
        build->result = pawl_joint_create(&build->world, &def, NULL, build->error);
    }
}

static pawl_geometry any_piece(pawl_random *random) {
    const fix16_t size = pawl_random_between(random, PAWL_RATIO(28, 100), PAWL_RATIO(42, 100));
    switch (pawl_random_below(random, 4)) {
    case 0:
        return pawl_circle(size * 7 / 8);
    case 1:
        return pawl_box(size * 3 / 4, size * 5 / 8);
    case 2:
        return pawl_capsule((pawl_vec2){-size / 2, 0}, (pawl_vec2){size / 2, 0}, size / 2);
    default:
        break;
    }
    static const uint32_t corner_counts[] = {3, 5, 6};
    const uint32_t count = corner_counts[pawl_random_below(random, PAWL_COUNT(corner_counts))];
    pawl_vec2 corners[PAWL_MAX_POLYGON_POINTS];
    for (uint32_t i = 0; i < count; i++) {
        corners[i] =
            pawl_vec2_scale(pawl_vec2_from_angle((fix16_t)(PAWL_TWO_PI * i / count)), size);
    }
    return pawl_polygon(corners, count, 0);
}

static void add_pieces(builder *build, const pile_bin *bin, const pawl_setup *setup) {
    pawl_random random = pawl_random_seed(setup->seed, 0);
    for (int32_t i = 0; i < setup->settings[PILE_SETTING_BODIES]; i++) {
        const pawl_vec2 position = {i % bin->columns * CELL + CELL / 2 - bin->half_width,
                                    i / bin->columns * CELL + grid_bottom(bin)};
        add_body(build, PILE_KIND_PIECE, position, pawl_random_between(&random, -PAWL_PI, PAWL_PI));
        build->shape.friction = PAWL_RATIO(4, 10);
        add_shape(build, any_piece(&random), 0, 0);
    }
}

pawl_result pawl_pile_init(pawl_state *state, const pawl_setup *setup, pawl_error *error) {
    for (uint32_t slot = 0; slot < setup->slot_count; slot++) {
        pawl_array_push(&state->arrays[PILE_ARRAY_HANDS]);
    }
    const pile_bin bin = pawl_pile_bin(setup);
    const pawl_world_def def = pawl_world_default_def();
    builder build = {.world = pawl_world_open(state), .error = error};
    build.result = pawl_world_init(&build.world, &def, error);
    add_bin(&build, &bin);
    const pawl_body_id frame = build.body;
    for (int32_t i = 0; i < setup->settings[PILE_SETTING_PADDLES]; i++) {
        add_paddle(&build, &bin, frame, 2 * i - 1);
    }
    add_pieces(&build, &bin, setup);
    return build.result;
}
