/* Replays of a random match, made in memory. */
#include "tests/proto/replay/recording.h"

#include "tests/proto/timeline/random_match.h"

#include <stdlib.h>

static void require(pawl_result result) {
    if (result != PAWL_OK) {
        abort();
    }
}

static pawl_bytes play(random_match *match, uint64_t *hashes) {
    const pawl_bytes record = random_match_play(match);
    if (hashes != NULL) {
        hashes[pawl_sim_tick(match->sim)] = pawl_state_hash(pawl_sim_state(match->sim));
    }
    return record;
}

static void collect(pawl_replay_writer *writer, pawl_buffer *file) {
    for (pawl_replay_block *block; (block = pawl_replay_writer_take(writer)) != NULL;) {
        pawl_bytes bytes;
        require(pawl_replay_block_seal(block, &bytes, NULL));
        pawl_buffer_append(file, bytes.data, bytes.size);
        pawl_replay_block_destroy(block);
    }
}

pawl_buffer record_match(uint64_t start_tick, uint64_t end_tick, uint64_t *hashes) {
    random_match match;
    random_match_init(&match, 42, (pawl_tick_rate){RECORDING_RATE, 1});
    while (pawl_sim_tick(match.sim) < start_tick) {
        play(&match, hashes);
    }
    pawl_buffer file = {0};
    pawl_replay_writer *writer = NULL;
    require(pawl_replay_writer_create(match.sim, &writer, NULL));
    while (pawl_sim_tick(match.sim) < end_tick) {
        require(pawl_replay_writer_add(writer, play(&match, hashes), match.sim, NULL));
        collect(writer, &file);
    }
    require(pawl_replay_writer_end(writer, PAWL_END_TICK_LIMIT, NULL, NULL));
    collect(writer, &file);
    pawl_replay_writer_destroy(writer);
    random_match_free(&match);
    return file;
}
