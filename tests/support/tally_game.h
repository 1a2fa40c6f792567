/* A tiny game without physics, whose state tells exactly what entered it and in what order. */
#ifndef PAWL_TESTS_TALLY_GAME_H
#define PAWL_TESTS_TALLY_GAME_H

#include <pawl/game.h>

enum {
    TALLY_FIRE,
    TALLY_DASH,
    TALLY_BUTTON_COUNT
};

enum {
    TALLY_MOVE_X, /* absolute */
    TALLY_AIM,    /* an angle */
    TALLY_WHEEL,  /* relative */
    TALLY_AXIS_COUNT
};

/* The state's arrays: "tally", "slots" and "ballast". */
enum {
    TALLY_WORLD_ARRAY,
    TALLY_SLOT_ARRAY,
    TALLY_BALLAST_ARRAY
};

enum {
    /* For each press of fire. Its key is tally_shot_key, and its first value the position. */
    TALLY_EVENT_SHOT = 1,
    /* The setting "ballast" (0 by default) adds that many items of incompressible bytes. */
    TALLY_BALLAST_ITEM_BYTES = 64,
    TALLY_MAX_BALLAST = 1 << 20
};

typedef struct tally_world {
    uint64_t mix;       /* of the seed and of everything in every record, in order */
    int64_t elapsed_ns; /* the sum of the steps */
    uint32_t roster_counts[PAWL_ROSTER_LEAVE + 1]; /* by pawl_roster_kind */
} tally_world;

/* Starts from zero at a join, and stays readable after a leave. */
typedef struct tally_slot {
    int64_t wheel;        /* the sum of the motion */
    uint64_t command_mix; /* tally_mix_bytes of each command in turn, from 0 */
    uint32_t presses[TALLY_BUTTON_COUNT];
    uint32_t releases[TALLY_BUTTON_COUNT];
    int32_t position; /* Q16.16: each tick adds the raw value of move_x, and it saturates */
    uint32_t command_count;
} tally_slot;

/* Named "tally", version 1. A present slot has a pose, with the slot as key and `position` as x.
 * It mixes in all content at the start, and a byte of each on every tick. It counts every command,
 * and rejects those that tally_rejects names. The server's commands "close", "open", "finish" and
 * "fail" do that to the match; the last two rank the players by slot, with their shots as score.
 * The bot moves, aims, scrolls and presses both buttons at random, and sends no commands. */
extern const pawl_game tally_game;

const tally_world *tally_world_of(const pawl_state *state);

/* Never NULL: a slot that nobody has joined is all zeros. */
const tally_slot *tally_slot_of(const pawl_state *state, uint32_t slot);

/* A player's shots count from 1. */
uint64_t tally_shot_key(uint32_t slot, uint32_t shot_number);

/* True if the command starts with a byte from 0xC0 up. */
bool tally_rejects(pawl_bytes command);

uint64_t tally_mix_bytes(uint64_t mix, pawl_bytes bytes);

#endif
