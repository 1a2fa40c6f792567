/* The MessagePack content of a replay's header block and end block. */
#ifndef PAWL_PROTO_REPLAY_CONTENT_H
#define PAWL_PROTO_REPLAY_CONTENT_H

#include "proto/codec/buffer.h"
#include "proto/codec/unpack.h"

#include <pawl/replay.h>

/* Names the game's buttons and axes too, so that the inputs can be read without the game. */
void pawl_replay_info_encode(pawl_buffer *buffer, const pawl_sim *sim);

/* Fills in `info`, which starts as zeros, but for what the framing holds. */
void pawl_replay_info_decode(pawl_fields fields, pawl_replay_info *info);

/* `text` may be NULL, or any bytes: what a reader would refuse of it becomes a question mark. */
void pawl_replay_end_encode(pawl_buffer *buffer, pawl_end_reason reason, const char *text);

void pawl_replay_end_decode(pawl_fields fields, uint32_t *reason,
                            char text[PAWL_MAX_MESSAGE_BYTES]);

#endif
