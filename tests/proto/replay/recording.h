/* Replays of a random match, made in memory. */
#ifndef PAWL_TESTS_RECORDING_H
#define PAWL_TESTS_RECORDING_H

#include "proto/codec/buffer.h"

#include <pawl/replay.h>

enum {
    RECORDING_RATE = 5 /* ticks a second: low, so that a small file has many blocks */
};

/* The complete replay of the records after `start_tick`, up to `end_tick`. If `hashes` is not NULL,
 * it gets the hash of each tick from 1, as the match computed it. Aborts on failure. */
pawl_buffer record_match(uint64_t start_tick, uint64_t end_tick, uint64_t *hashes);

#endif
