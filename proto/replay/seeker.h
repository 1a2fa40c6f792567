/* What a reader keeps in order to seek. */
#ifndef PAWL_PROTO_REPLAY_SEEKER_H
#define PAWL_PROTO_REPLAY_SEEKER_H

#include "proto/replay/index.h"
#include "proto/replay/reader.h"

enum {
    PAWL_CHECKPOINT_COUNT = PAWL_REPLAY_KEYFRAME_SECONDS, /* one for each block between keyframes */
    PAWL_MAX_CHECKPOINT_BYTES = 4 << 20                   /* a larger state goes without */
};

/* A state that a seek passed between two blocks. It is unused while its snapshot is empty. */
typedef struct pawl_checkpoint {
    uint64_t offset;
    uint64_t tick;
    uint64_t hash;
    pawl_input inputs[PAWL_MAX_SLOTS];
    pawl_buffer snapshot;
} pawl_checkpoint;

struct pawl_replay_seeker {
    pawl_replay_index index;
    pawl_replay_range range;
    pawl_error damage; /* that ends the range, if any */
    pawl_replay_position position;
    pawl_checkpoint checkpoints[PAWL_CHECKPOINT_COUNT];
    uint32_t next_checkpoint;
};

/* The marker of the last keyframe up to `tick`, or the start. The reader must have a seeker. */
pawl_index_entry pawl_replay_find_keyframe(pawl_replay_reader *reader, uint64_t tick);

/* Goes on reading at the block at `offset`. The decoder's inputs are left to the caller. */
pawl_result pawl_replay_jump(pawl_replay_reader *reader, uint64_t offset, uint64_t tick,
                             uint64_t hash, pawl_error *error);

#endif
