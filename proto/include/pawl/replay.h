/* Replay files: writing, reading and verifying. docs/replay-format.md specifies the file. */
#ifndef PAWL_REPLAY_H
#define PAWL_REPLAY_H

#include <pawl/content.h>
#include <pawl/network.h>
#include <pawl/sim.h>

#include <stdio.h>

PAWL_BEGIN_DECLARATIONS

enum {
    PAWL_REPLAY_VERSION = 1,
    PAWL_REPLAY_KEYFRAME_SECONDS = 10,    /* of match time: the most that a seek must simulate */
    PAWL_REPLAY_MAX_WAITING_BLOCKS = 1024 /* in a writer that nobody takes them from */
};

/* ---- Writing ----
 *
 * The writer only copies bytes, so it can run on a server's loop. It closes a block after every
 * second of match time. The caller takes the blocks, seals them (the slow part) on any thread, and
 * appends their bytes to the file in the order in which it took them:
 *
 *     pawl_replay_writer_add(writer, event->encoded_record, event->sim, &error);
 *     for (pawl_replay_block *block; (block = pawl_replay_writer_take(writer)) != NULL;) {
 *         queue_for_the_disk_thread(block);
 *     }
 *
 * After a call has failed, the writer refuses more; the blocks before are an incomplete replay. */

typedef struct pawl_replay_writer pawl_replay_writer;
typedef struct pawl_replay_block pawl_replay_block;

/* Starts a replay at the present state of `sim`, whose snapshot is stored unless it is at tick 0.
 * The first blocks, which begin the file and hold a copy of the sim's content, are ready at once.
 */
pawl_result pawl_replay_writer_create(const pawl_sim *sim, pawl_replay_writer **writer,
                                      pawl_error *error);

/* Also destroys the blocks that were not taken. */
void pawl_replay_writer_destroy(pawl_replay_writer *writer);

/* Adds the next record, with its hash set. `after` has just run it. */
pawl_result pawl_replay_writer_add(pawl_replay_writer *writer, pawl_bytes encoded_record,
                                   const pawl_sim *after, pawl_error *error);

/* Closes a block now, for when match time runs slower than the clock. */
pawl_result pawl_replay_writer_flush(pawl_replay_writer *writer, pawl_error *error);

/* Closes the last blocks, which make the replay complete. `text` may be NULL. The results are those
 * of the last tick added. If the game has ended the match by then, so are the reason and text. */
pawl_result pawl_replay_writer_end(pawl_replay_writer *writer, pawl_end_reason reason,
                                   const char *text, pawl_error *error);

/* The oldest closed block, which is now the caller's and may outlive the writer, or NULL. */
pawl_replay_block *pawl_replay_writer_take(pawl_replay_writer *writer);

/* Compresses and checksums the block. The bytes are good until it is destroyed. */
pawl_result pawl_replay_block_seal(pawl_replay_block *block, pawl_bytes *bytes, pawl_error *error);
void pawl_replay_block_destroy(pawl_replay_block *block);

/* Takes, seals and writes all closed blocks, and flushes `file`: for a caller that may block. */
pawl_result pawl_replay_writer_drain(pawl_replay_writer *writer, FILE *file, pawl_error *error);

/* ---- Reading ----
 *
 * The reader holds the match's content and one block at a time, and needs no game. */

typedef struct pawl_replay_reader pawl_replay_reader;

typedef struct pawl_replay_info {
    pawl_match_header header;
    uint64_t start_tick; /* 0, unless the replay begins with a snapshot */
    uint64_t start_hash;
    uint32_t format_version;
    char release[PAWL_NAME_BYTES]; /* of the Pawl that wrote it */
    uint32_t button_count;
    char buttons[PAWL_MAX_BUTTONS][PAWL_NAME_BYTES];
    uint32_t axis_count;
    char axes[PAWL_MAX_AXES][PAWL_NAME_BYTES];
    uint32_t axis_kinds[PAWL_MAX_AXES]; /* each a pawl_axis_kind */

    /* The roster at `start_tick`, by slot, without edges and counts. */
    pawl_player start_players[PAWL_MAX_SLOTS];
} pawl_replay_info;

typedef enum pawl_replay_entry_kind {
    PAWL_REPLAY_RECORD,   /* `record` leads to `tick` */
    PAWL_REPLAY_KEYFRAME, /* pawl_replay_read_snapshot gives the state of `tick` */
    PAWL_REPLAY_END,      /* the match ended at `tick`, with `reason`, `text` and `results` */
    PAWL_REPLAY_CUT       /* the file stops after `tick`, and is incomplete */
} pawl_replay_entry_kind;

typedef struct pawl_replay_entry {
    uint32_t kind;   /* a pawl_replay_entry_kind */
    uint32_t reason; /* a pawl_end_reason */
    uint64_t tick;
    uint64_t hash; /* that the file gives for the state of `tick` */
    const pawl_record *record;
    const char *text;
    const pawl_player_result *results; /* by slot */
    uint32_t result_count;
} pawl_replay_entry;

/* Reads up to the first record. A file that is empty, foreign, newer (PAWL_ERROR_VERSION), or cut
 * or damaged before then is refused with that cause. Messages do not repeat the path. */
pawl_result pawl_replay_open(const char *path, pawl_replay_reader **reader, pawl_error *error);

/* The same for a file in memory, which must outlive the reader. */
pawl_result pawl_replay_open_bytes(pawl_bytes bytes, pawl_replay_reader **reader,
                                   pawl_error *error);
void pawl_replay_close(pawl_replay_reader *reader);

/* Good as long as the reader. */
const pawl_replay_info *pawl_replay_get_info(const pawl_replay_reader *reader);

/* What the header lists, in its order and checked against its hashes. Good as long as the reader.
 */
const pawl_content *pawl_replay_get_content(const pawl_replay_reader *reader);

/* Whether both name a build, and not the same. That alone is no fault, but may explain one. */
bool pawl_replay_has_other_build(const pawl_replay_reader *reader, const pawl_game *game);

/* Gives the next entry, which is good until the next call. Damage is an error only once all before
 * it has been given. The end, a cut or an error repeats on every later call. */
pawl_result pawl_replay_next(pawl_replay_reader *reader, const pawl_replay_entry **entry,
                             pawl_error *error);

/* Unpacks the keyframe that was just given, unless it is larger than any state of `sim`. Nothing in
 * it has been checked: load it with pawl_sim_load. Good until the next call on the reader. */
pawl_result pawl_replay_read_snapshot(pawl_replay_reader *reader, const pawl_sim *sim,
                                      pawl_bytes *snapshot, pawl_error *error);

/* Makes the state that the replay starts from. Call it before the first pawl_replay_next. The sim
 * and its clones borrow the reader's content, so the reader must outlive them. */
pawl_result pawl_replay_create_sim(pawl_replay_reader *reader, const pawl_game *game,
                                   pawl_sim **sim, pawl_error *error);

/* ---- Verifying ---- */

typedef struct pawl_replay_verdict {
    uint64_t tick; /* the last that agreed; the start, if none did */
    uint64_t hash;
    uint64_t first_bad_tick; /* if the result is PAWL_ERROR_MISMATCH */
    uint64_t keyframe_count; /* that agreed */
    bool is_complete;        /* the file has its end, also if a mismatch comes before it */
} pawl_replay_verdict;

/* Simulates all of a reader that was just opened, and compares every hash, every keyframe and
 * the ending. An incomplete replay that agrees as far as it goes is PAWL_OK. `verdict` is always
 * written. */
pawl_result pawl_replay_verify(pawl_replay_reader *reader, const pawl_game *game,
                               pawl_replay_verdict *verdict, pawl_error *error);

PAWL_END_DECLARATIONS

#endif
