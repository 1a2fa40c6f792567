/* Where a replay's keyframes are. */
#ifndef PAWL_PROTO_REPLAY_INDEX_H
#define PAWL_PROTO_REPLAY_INDEX_H

#include "proto/replay/scanner.h"

enum {
    /* Keeps memory flat: a longer match lists only every 2nd, 4th, ... keyframe. */
    PAWL_MAX_INDEX_ENTRIES = 1024
};

typedef struct pawl_index_entry {
    uint64_t tick;
    uint64_t offset; /* of the marker block before the keyframe */
} pawl_index_entry;

/* Starts as zeros. */
typedef struct pawl_replay_index {
    uint64_t seen_count;
    uint32_t halvings;
    uint32_t count;
    pawl_index_entry entries[PAWL_MAX_INDEX_ENTRIES];
} pawl_replay_index;

void pawl_replay_index_add(pawl_replay_index *index, pawl_index_entry entry);
void pawl_replay_index_encode(pawl_buffer *buffer, const pawl_replay_index *index);

/* Takes the file's own index if that passes every check, and returns true. Otherwise rebuilds it
 * from the block heads after `start`, as far as they are good. */
bool pawl_replay_index_load(pawl_replay_index *index, pawl_block_scanner *scanner,
                            pawl_index_entry start);

/* The last marker up to `tick`, listed or not, or else `start`. */
pawl_index_entry pawl_replay_index_find(const pawl_replay_index *index, pawl_block_scanner *scanner,
                                        pawl_index_entry start, uint64_t tick);

#endif
