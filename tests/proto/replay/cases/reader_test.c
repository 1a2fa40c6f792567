/* Reading and verifying replays that are whole, cut or damaged. */
#include "proto/replay/format.h"
#include "tests/proto/replay/recording.h"
#include "tests/support/tally_game.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    END_TICK = PAWL_REPLAY_KEYFRAME_SECONDS * RECORDING_RATE +
               7 /* past one keyframe, and within a block */
};

static pawl_buffer file;
static uint64_t hashes[END_TICK + 1];
static pawl_replay_verdict verdict;
static pawl_error error;

static void set_up(void) {
    file = record_match(0, END_TICK, hashes);
}

static void tear_down(void) {
    pawl_buffer_free(&file);
}

TestSuite(replay_reader, .init = set_up, .fini = tear_down);

static pawl_result verify(size_t size) {
    pawl_replay_reader *reader = NULL;
    verdict = (pawl_replay_verdict){0};
    pawl_result result = pawl_replay_open_bytes((pawl_bytes){file.data, size}, &reader, &error);
    if (result == PAWL_OK) {
        result = pawl_replay_verify(reader, &tally_game, &verdict, &error);
    }
    pawl_replay_close(reader);
    return result;
}

typedef struct placed_block {
    pawl_block_head head;
    size_t start;
    size_t end;
} placed_block;

/* The block that holds the byte at `offset`, or the header for a byte of the signature. */
static placed_block block_at(size_t offset) {
    placed_block block = {.end = PAWL_REPLAY_SIGNATURE_BYTES};
    do {
        block.start = block.end;
        cr_assert(pawl_block_head_read(file.data + block.start, &block.head));
        block.end = block.start + PAWL_BLOCK_HEAD_BYTES + block.head.size;
    } while (block.end <= offset);
    return block;
}

Test(replay_reader, verifies_a_whole_match_and_its_keyframe) {
    cr_assert_eq(verify(file.size), PAWL_OK, "%s", error.message);
    cr_assert(verdict.is_complete);
    cr_assert_eq(verdict.tick, END_TICK);
    cr_assert_eq(verdict.hash, hashes[END_TICK]);
    cr_assert_eq(verdict.keyframe_count, 1);
}

Test(replay_reader, verifies_a_replay_that_starts_at_any_tick) {
    for (uint64_t start = 1; start <= END_TICK; start++) {
        pawl_buffer_free(&file);
        file = record_match(start, END_TICK, NULL);
        cr_assert_eq(verify(file.size), PAWL_OK, "%s", error.message);
        cr_assert_eq(verdict.hash, hashes[END_TICK]);
    }
}

Test(replay_reader, opens_a_file_cut_at_any_byte_up_to_its_last_whole_block) {
    for (size_t size = 1; size < file.size; size++) {
        const pawl_block_head cut = block_at(size).head;
        const pawl_result result = verify(size);
        if (cut.type == PAWL_BLOCK_HEADER) {
            cr_assert(result == PAWL_ERROR_MALFORMED && strstr(error.message, "incomplete"));
        } else {
            cr_assert(result == PAWL_OK && !verdict.is_complete, "at %zu", size);
            cr_assert_eq(verdict.tick, cut.tick);
            cr_assert(cut.tick == 0 || verdict.hash == hashes[cut.tick]);
        }
    }
}

Test(replay_reader, notices_damage_to_any_byte_and_reads_all_before_it) {
    for (size_t offset = PAWL_REPLAY_SIGNATURE_BYTES; offset < file.size; offset++) {
        const uint64_t whole_tick = block_at(offset).head.tick;
        file.data[offset] ^= (uint8_t)(1U << offset % 8);
        cr_assert_eq(verify(file.size), PAWL_ERROR_MALFORMED, "at %zu", offset);
        cr_assert_not_null(strstr(error.message, "damaged"));
        cr_assert(verdict.tick == whole_tick && !verdict.is_complete);
        file.data[offset] ^= (uint8_t)(1U << offset % 8);
    }
}

/* With the checksums made good again, the decoders and the sim meet the changed bytes. */
Test(replay_reader, never_ends_on_a_wrong_hash_whatever_byte_is_forged) {
    pawl_buffer_free(&file);
    file = record_match(END_TICK - 12, END_TICK, NULL);
    uint32_t mismatch_count = 0;
    for (size_t offset = PAWL_REPLAY_SIGNATURE_BYTES; offset < file.size; offset++) {
        const placed_block block = block_at(offset);
        const size_t payload = block.start + PAWL_BLOCK_HEAD_BYTES;
        for (uint32_t bit = 0; bit < 8 && offset >= payload; bit += 7) {
            pawl_block_head forged = block.head;
            file.data[offset] ^= (uint8_t)(1U << bit);
            forged.checksum = pawl_block_checksum((pawl_bytes){file.data + payload, forged.size});
            pawl_block_head_write(&forged, file.data + block.start);
            const pawl_result result = verify(file.size);
            cr_assert(result != PAWL_OK || verdict.hash == hashes[END_TICK], "at %zu", offset);
            mismatch_count += result == PAWL_ERROR_MISMATCH;
            file.data[offset] ^= (uint8_t)(1U << bit);
            pawl_block_head_write(&block.head, file.data + block.start);
        }
    }
    cr_assert_gt(mismatch_count, 100);
}

Test(replay_reader, repeats_the_end_and_gives_no_snapshot_there) {
    pawl_replay_reader *reader = NULL;
    pawl_sim *sim = NULL;
    const pawl_replay_entry *entry = NULL;
    cr_assert_eq(pawl_replay_open_bytes(pawl_buffer_bytes(&file), &reader, NULL), PAWL_OK);
    cr_assert_eq(pawl_replay_create_sim(reader, &tally_game, &sim, NULL), PAWL_OK);
    for (uint32_t i = 0; i < 2 * END_TICK; i++) {
        cr_assert_eq(pawl_replay_next(reader, &entry, NULL), PAWL_OK);
    }
    cr_assert(entry->kind == PAWL_REPLAY_END && entry->tick == END_TICK);
    pawl_bytes snapshot;
    cr_assert_eq(pawl_replay_read_snapshot(reader, sim, &snapshot, NULL), PAWL_ERROR_NOT_READY);
    pawl_sim_destroy(sim);
    cr_assert_eq(pawl_replay_create_sim(reader, &tally_game, &sim, NULL), PAWL_ERROR_NOT_READY);
    pawl_replay_close(reader);
}
