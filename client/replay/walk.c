/* Going through a replay's records. */
#include "client/replay/walk.h"

pawl_replay_walk pawl_replay_walk_start(pawl_replay_reader *reader) {
    const pawl_replay_info *info = pawl_replay_get_info(reader);
    return (pawl_replay_walk){.reader = reader,
                              .last = {.tick = info->start_tick, .hash = info->start_hash}};
}

const pawl_record *pawl_replay_walk_next(pawl_replay_walk *walk, pawl_error *error) {
    do {
        const pawl_replay_entry *entry = NULL;
        walk->result = pawl_replay_next(walk->reader, &entry, error);
        if (walk->result != PAWL_OK) {
            return NULL;
        }
        walk->last = *entry;
        walk->keyframe_count += entry->kind == PAWL_REPLAY_KEYFRAME;
    } while (walk->last.kind == PAWL_REPLAY_KEYFRAME);
    return walk->last.record;
}
