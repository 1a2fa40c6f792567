/* A game that was built without pawl_add_game, and so has no build id. */
#undef PAWL_BUILD_ID
#include <pawl/game.h>

static void describe(const pawl_setup *setup, pawl_layout *layout) {
    (void)setup;
    (void)layout;
}

static pawl_result init(pawl_state *state, const pawl_setup *setup, pawl_error *error) {
    (void)state;
    (void)setup;
    (void)error;
    return PAWL_OK;
}

static void step(pawl_state *state, const pawl_record *record, pawl_step_context *context) {
    (void)state;
    (void)record;
    (void)context;
}

static pawl_result check(const pawl_state *state, const pawl_setup *setup, pawl_error *error) {
    (void)state;
    (void)setup;
    (void)error;
    return PAWL_OK;
}

static const pawl_game unstamped_game = {PAWL_GAME_HEADER,     .name = "unstamped", .version = 1,
                                         .describe = describe, .init = init,        .step = step,
                                         .check = check};

PAWL_EXPORT_GAME(unstamped_game)
