/* A local client on a virtual clock, and all that its callbacks have heard. */
#ifndef PAWL_TESTS_SOFA_H
#define PAWL_TESTS_SOFA_H

#include "tests/support/tally_game.h"

#include <criterion/criterion.h>
#include <pawl/local.h>

#define MS PAWL_MILLISECOND_NS

enum {
    SOFA_LOG_ENTRIES = 64,
    SOFA_PATH_BYTES = 64
};

/* The first byte of a player's command has the referee game do this. A command of the host adds its
 * first byte to the score that slot 0 gets at the finish. */
enum {
    REFEREE_REJECT = 'r',
    REFEREE_CLOSE = 'c',
    REFEREE_FINISH = 'f',
    REFEREE_FAIL = 'x'
};

typedef struct test_sofa {
    pawl_game game; /* the tally game, with the referee's rules on top */
    pawl_match_header header;
    pawl_local_def local;
    pawl_client_def def;
    pawl_client *client;
    int64_t now_ns;
    char path[SOFA_PATH_BYTES];

    uint32_t counts[PAWL_CLIENT_RECORDING_FAILED + 1]; /* by kind */
    uint32_t log_count;
    pawl_client_event log[SOFA_LOG_ENTRIES]; /* the first events, whose pointers are stale */
    pawl_client_event end;
    uint32_t host_command_count;
} test_sofa;

void sofa_init(test_sofa *sofa);

/* Sets the definition to record to a new `path`, which sofa_close removes. */
void sofa_record(test_sofa *sofa);

/* Creates the client. The first frame after that is time 0. */
void sofa_create(test_sofa *sofa);
void sofa_start(test_sofa *sofa);
void sofa_frame(test_sofa *sofa, int64_t frame_ns);
void sofa_run_to_end(test_sofa *sofa, int64_t frame_ns);
void sofa_close(test_sofa *sofa);

void sofa_expect_refusal(test_sofa *sofa, pawl_result result, const char *words);
uint32_t sofa_command(test_sofa *sofa, uint32_t player, const char *text);
void sofa_tap(pawl_client *client, uint32_t player);

uint64_t sofa_tick(const test_sofa *sofa);
const pawl_player *sofa_player(const test_sofa *sofa, uint32_t slot);
const tally_slot *sofa_tally(const test_sofa *sofa, uint32_t slot);
pawl_replay_verdict sofa_verify(const test_sofa *sofa);

#endif
