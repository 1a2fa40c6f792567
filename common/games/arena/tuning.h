/* The numbers that give arena its feel, in metres and seconds. A change alters results. */
#ifndef PAWL_GAMES_ARENA_TUNING_H
#define PAWL_GAMES_ARENA_TUNING_H

#include <pawl/math.h>

enum {
    ARENA_FIGHTER_RADIUS = PAWL_RATIO(55, 100),
    ARENA_RUN_SPEED = PAWL_FIX(7),
    ARENA_ACCELERATION = PAWL_FIX(50), /* full speed in 0.14 s, and a full turn in 0.28 s */
    ARENA_BRAKING = PAWL_FIX(130),     /* above running speed, so that a dash ends crisply */
    ARENA_DASH_SPEED = PAWL_FIX(20),
    ARENA_BULLET_RADIUS = PAWL_RATIO(12, 100),
    ARENA_BULLET_SPEED = PAWL_FIX(20),         /* slow enough to be seen and dodged */
    ARENA_OBJECT_RADIUS = PAWL_RATIO(45, 100), /* of a ball, and half the side of a crate */

    ARENA_SLOW_MOTION = 5, /* times slower, after the winning shot */

    ARENA_MAX_SCORE = 999,          /* rounds or kills; the scoreboard has three digits */
    ARENA_MAX_PHASE_SECONDS = 3600, /* longer is a mistake of units */
    ARENA_MAX_HEALTH = 10,          /* more would not fit around a fighter */
    ARENA_MAX_RICOCHETS = 16,       /* more than a bullet lives to make */
    ARENA_MAX_OBJECTS = 2048        /* as many as the largest floor holds */
};

#define ARENA_RELOAD_NS 200000000
#define ARENA_BULLET_LIFE_NS 1600000000U
#define ARENA_DASH_NS 150000000U
#define ARENA_DASH_COOLDOWN_NS 1500000000U /* from the start of the dash */
#define ARENA_RESPAWN_NS 3000000000U
#define ARENA_SHIELD_NS 2000000000U
#define ARENA_MEND_NS 4000000000U   /* without a hit, for each point of health */
#define ARENA_FINALE_NS 1500000000U /* of slow motion, by the clock */
#define ARENA_NOTICE_NS 8000000000U /* for which the server's words show */

/* A longer tick is played in equal slices, so that a low tick rate does not change the rules. */
#define ARENA_MAX_SLICE_NS 25000000U

/* All that can be in flight: a lifetime of shots, and one at each end of it. */
#define ARENA_BULLETS_PER_SLOT (ARENA_BULLET_LIFE_NS / ARENA_RELOAD_NS + 2)

#endif
