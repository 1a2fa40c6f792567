/* What the library itself may do with a reader: go back, and start from a keyframe. */
#ifndef PAWL_PROTO_REPLAY_READER_H
#define PAWL_PROTO_REPLAY_READER_H

#include <pawl/replay.h>

/* A place from which reading can go on. */
typedef struct pawl_replay_mark {
    uint64_t offset;
    uint64_t tick;
    uint64_t hash;
    bool is_keyframe;
    pawl_input inputs[PAWL_MAX_SLOTS]; /* that the next record is a change from */
} pawl_replay_mark;

/* The reader must be fresh, or have just given a keyframe. */
void pawl_replay_set_mark(const pawl_replay_reader *reader, pawl_replay_mark *mark);

/* Works also after the end, a cut or damage, but not on a pipe. */
pawl_result pawl_replay_return_to_mark(pawl_replay_reader *reader, const pawl_replay_mark *mark,
                                       pawl_error *error);

/* Loads the keyframe that the reader is at. Its hash is left for the caller to compare. */
pawl_result pawl_replay_load_keyframe(pawl_replay_reader *reader, pawl_sim *sim, pawl_error *error);

#endif
