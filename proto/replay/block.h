/* A block on its way from the writer to the file. */
#ifndef PAWL_PROTO_REPLAY_BLOCK_H
#define PAWL_PROTO_REPLAY_BLOCK_H

#include "proto/codec/buffer.h"
#include "proto/replay/format.h"

struct pawl_replay_block {
    pawl_replay_block *next; /* in the writer's queue */
    uint8_t type;            /* a pawl_block_type */
    uint64_t tick;
    pawl_buffer content; /* until it is sealed */
    pawl_buffer sealed;
};

/* For when a block was lost: drops those that wait and refuses more, so that no gap follows. */
void pawl_replay_writer_abandon(pawl_replay_writer *writer);

#endif
