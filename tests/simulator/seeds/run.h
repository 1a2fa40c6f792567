/* One seed's match: its clients, its faults, and the verdict after they stop. */
#ifndef PAWL_TESTS_SEEDS_RUN_H
#define PAWL_TESTS_SEEDS_RUN_H

#include "tests/simulator/harness/world.h"

enum {
    RUN_MAX_PEERS = 6,
    RUN_MAX_PLAYERS = 3, /* on one connection */
    RUN_SLOTS = RUN_MAX_PEERS * RUN_MAX_PLAYERS + 1
};

/* What one client's presentation has been told of one slot's shots. */
typedef struct run_shots {
    uint64_t open[16];       /* a bit for each shot number that is predicted and not settled */
    uint32_t last_confirmed; /* 0 if none since the last reset */
} run_shots;

typedef struct run_member {
    sim_peer *peer;
    int64_t cut_until_ns;
    bool was_told_to_leave;
    bool has_bot;  /* whose input the runner cannot count */
    int64_t wheel; /* the sum of its first player's motion */
    run_shots shots[RUN_SLOTS];
} run_member;

typedef struct seed_run {
    sim_world *world;
    pawl_random random; /* its own, so that a change to the netcode leaves a seed's plan alone */
    pawl_tick_rate rate;
    bool is_traced;
    int64_t calm_ns; /* when the faults stop */
    uint32_t member_count;
    run_member members[RUN_MAX_PEERS];
    sim_peer *witness; /* has a good link and no fault of its own; may be NULL */
} seed_run;

/* ---- cast.c ---- */

uint32_t run_below(seed_run *run, uint32_t bound);
bool run_one_in(seed_run *run, uint32_t count);
int64_t run_time_up_to(seed_run *run, uint32_t milliseconds);
void run_trace(const seed_run *run, const char *format, ...) PAWL_PRINTF(2, 3);

/* Makes the world and its first clients. */
void run_begin(seed_run *run, uint64_t seed, bool is_traced);
void run_add_member(seed_run *run);
network_path run_pick_path(seed_run *run);
run_member *run_member_of(const sim_peer *peer);

/* ---- shots.c ---- */

void run_check_shots(sim_peer *peer);

/* ---- faults.c ---- */

/* Plays until `calm_ns`, when no process is stopped any more. */
void run_faults(seed_run *run);

/* Makes every link good. */
void run_calm(seed_run *run);

/* ---- verdict.c ---- */

/* Fails the world unless all converge, play on and end together. */
void run_judge(seed_run *run);

/* Instead of the calm: stops the server while the links are still bad. */
void run_judge_shutdown(seed_run *run);

#endif
