/* Going through a replay's records to its end, its cut or its damage. */
#ifndef PAWL_REPLAY_WALK_H
#define PAWL_REPLAY_WALK_H

#include <pawl/replay.h>

typedef struct pawl_replay_walk {
    pawl_replay_reader *reader;
    pawl_replay_entry last; /* the last good entry, or the start */
    uint64_t keyframe_count;
    pawl_result result;
} pawl_replay_walk;

pawl_replay_walk pawl_replay_walk_start(pawl_replay_reader *reader);

/* The next record, or NULL when there is none, and `result` then says whether that is a failure. */
const pawl_record *pawl_replay_walk_next(pawl_replay_walk *walk, pawl_error *error);

static inline bool pawl_replay_walk_is_complete(const pawl_replay_walk *walk) {
    return walk->last.kind == PAWL_REPLAY_END;
}

#endif
