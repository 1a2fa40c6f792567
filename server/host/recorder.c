/* Turns a server's events into replay blocks, and hands those to libuv's pool in batches. */
#include "server/host/recorder.h"

#include "server/host/replay_file.h"

#include <stdlib.h>
#include <string.h>

/* The writer closes a block after each second of match time. This is for a match that runs slow. */
#define MAX_BLOCK_AGE_NS (1100 * PAWL_MILLISECOND_NS)

typedef struct block_list {
    pawl_replay_block *blocks[PAWL_RECORDER_MAX_BLOCKS];
    uint32_t count;
} block_list;

typedef struct recording recording;
struct recording {
    recording *next;
    char *path;
    uint32_t room_index;
    pawl_replay_writer *writer; /* NULL once no more blocks will come */
    int64_t last_block_ns;
    block_list waiting;
    bool has_failed;

    /* While a batch runs, these belong to its job. */
    recording *next_in_batch;
    block_list writing;
    bool is_last_batch;
    pawl_replay_file file;
};

struct pawl_recorder {
    pawl_recorder_def def;
    char *directory;
    uv_loop_t *loop;
    uv_work_t work;
    recording **by_room;
    recording *recordings;
    uint32_t recording_count;
    recording *batch; /* NULL unless the job runs */
};

/* ---- Failure ---- */

static void stop_writer(recording *match) {
    pawl_replay_writer_destroy(match->writer);
    match->writer = NULL;
}

static void report(const pawl_recorder *recorder, const char *path, const char *cause) {
    pawl_error error;
    pawl_fail(&error, PAWL_ERROR_SYSTEM, "cannot record %.180s: %s", path, cause);
    recorder->def.on_failure(recorder->def.user, &error);
}

static void give_up(const pawl_recorder *recorder, recording *match, const char *cause) {
    stop_writer(match);
    if (!match->has_failed) {
        match->has_failed = true;
        report(recorder, match->path, cause);
    }
}

/* ---- Batches ---- */

static void run_batch(uv_work_t *work) {
    const pawl_recorder *recorder = work->data;
    for (recording *match = recorder->batch; match != NULL; match = match->next_in_batch) {
        for (uint32_t i = 0; i < match->writing.count; i++) {
            pawl_replay_file_write(&match->file, match->writing.blocks[i]);
            pawl_replay_block_destroy(match->writing.blocks[i]);
        }
    }
    /* Closing is slow, and must not keep the other matches' bytes from the system. */
    for (recording *match = recorder->batch; match != NULL; match = match->next_in_batch) {
        if (match->is_last_batch) {
            pawl_replay_file_close(&match->file);
        }
    }
}

static void forget(pawl_recorder *recorder, recording *match) {
    recording **link = &recorder->recordings;
    while (*link != match) {
        link = &(*link)->next;
    }
    *link = match->next;
    recorder->recording_count--;
    if (recorder->by_room[match->room_index] == match) {
        recorder->by_room[match->room_index] = NULL;
    }
    free(match->path);
    free(match);
}

static void on_batch_done(uv_work_t *work, int status);

static void start_batch(pawl_recorder *recorder) {
    if (recorder->batch != NULL) {
        return;
    }
    for (recording *match = recorder->recordings; match != NULL; match = match->next) {
        if (match->waiting.count > 0 || match->writer == NULL) {
            match->writing = match->waiting;
            match->waiting.count = 0;
            match->is_last_batch = match->writer == NULL;
            match->next_in_batch = recorder->batch;
            recorder->batch = match;
        }
    }
    if (recorder->batch != NULL) {
        uv_queue_work(recorder->loop, &recorder->work, run_batch, on_batch_done);
    }
}

static void on_batch_done(uv_work_t *work, int status) {
    (void)status;
    pawl_recorder *recorder = work->data;
    while (recorder->batch != NULL) {
        recording *match = recorder->batch;
        recorder->batch = match->next_in_batch;
        if (match->file.error.result != PAWL_OK) {
            give_up(recorder, match, match->file.error.message);
        }
        if (match->is_last_batch) {
            forget(recorder, match);
        }
    }
    start_batch(recorder);
}

/* ---- A match ---- */

static void take_blocks(const pawl_recorder *recorder, recording *match, int64_t now_ns) {
    for (pawl_replay_block *block; (block = pawl_replay_writer_take(match->writer)) != NULL;) {
        if (match->waiting.count == PAWL_RECORDER_MAX_BLOCKS) {
            pawl_replay_block_destroy(block);
            give_up(recorder, match, "the disk does not keep up");
            return;
        }
        match->waiting.blocks[match->waiting.count++] = block;
        match->last_block_ns = now_ns;
    }
}

static recording *add_recording(pawl_recorder *recorder, const pawl_server_event *event) {
    if (recorder->recording_count >= recorder->def.max_rooms + PAWL_RECORDER_MAX_ENDED) {
        report(recorder, "a new match", "the disk does not keep up");
        return NULL;
    }
    recording *match = malloc(sizeof *match);
    char *path = pawl_replay_path_create(recorder->directory, pawl_sim_header(event->sim));
    if (match == NULL || path == NULL) {
        free(match);
        free(path);
        report(recorder, "a new match", "out of memory");
        return NULL;
    }
    *match = (recording){.next = recorder->recordings,
                         .path = path,
                         .room_index = event->room_index,
                         .file = {.path = path}};
    recorder->recordings = match;
    recorder->recording_count++;
    return match;
}

static pawl_result write_event(recording *match, const pawl_server_event *event, int64_t now_ns,
                               pawl_error *error) {
    if (event->kind == PAWL_SERVER_MATCH_START) {
        return pawl_replay_writer_create(event->sim, &match->writer, error);
    }
    if (event->kind == PAWL_SERVER_MATCH_END) {
        return pawl_replay_writer_end(match->writer, event->reason, event->text, error);
    }
    pawl_result result =
        pawl_replay_writer_add(match->writer, event->encoded_record, event->sim, error);
    if (result == PAWL_OK && now_ns - match->last_block_ns > MAX_BLOCK_AGE_NS) {
        return pawl_replay_writer_flush(match->writer, error);
    }
    return result;
}

/* The recording that the event belongs in, or NULL. */
static recording *find_recording(pawl_recorder *recorder, const pawl_server_event *event) {
    if (event->kind == PAWL_SERVER_MATCH_START) {
        recorder->by_room[event->room_index] = add_recording(recorder, event);
        return recorder->by_room[event->room_index];
    }
    if (event->kind != PAWL_SERVER_TICK && event->kind != PAWL_SERVER_MATCH_END) {
        return NULL;
    }
    recording *match = recorder->by_room[event->room_index];
    return match != NULL && match->writer != NULL ? match : NULL;
}

void pawl_recorder_observe(pawl_recorder *recorder, const pawl_server_event *event,
                           int64_t now_ns) {
    recording *match = find_recording(recorder, event);
    if (match == NULL) {
        return;
    }
    pawl_error error;
    if (write_event(match, event, now_ns, &error) == PAWL_OK) {
        take_blocks(recorder, match, now_ns);
    } else {
        give_up(recorder, match, error.message);
    }
    if (event->kind == PAWL_SERVER_MATCH_END) {
        stop_writer(match);
    }
    if (match->waiting.count > 0 || match->writer == NULL) {
        start_batch(recorder);
    }
}

const char *pawl_recorder_path(const pawl_recorder *recorder, uint32_t room_index) {
    const recording *match =
        room_index < recorder->def.max_rooms ? recorder->by_room[room_index] : NULL;
    return match != NULL && !match->has_failed ? match->path : NULL;
}

bool pawl_recorder_is_idle(const pawl_recorder *recorder) {
    return recorder->recordings == NULL;
}

/* ---- Life ---- */

pawl_result pawl_recorder_create(uv_loop_t *loop, const pawl_recorder_def *def,
                                 pawl_recorder **recorder, pawl_error *error) {
    *recorder = NULL;
    pawl_result result = pawl_replay_directory_prepare(def->directory, error);
    if (result != PAWL_OK) {
        return result;
    }
    pawl_recorder *made = malloc(sizeof *made);
    if (made != NULL) {
        *made = (pawl_recorder){.def = *def,
                                .directory = strdup(def->directory),
                                .loop = loop,
                                .work = {.data = made},
                                .by_room = calloc(def->max_rooms, sizeof(recording *))};
    }
    if (made == NULL || made->directory == NULL || made->by_room == NULL) {
        pawl_recorder_destroy(made);
        return pawl_fail(error, PAWL_ERROR_MEMORY, "out of memory for the recorder");
    }
    *recorder = made;
    return PAWL_OK;
}

void pawl_recorder_destroy(pawl_recorder *recorder) {
    if (recorder == NULL) {
        return;
    }
    for (recording *match = recorder->recordings; match != NULL; match = match->next) {
        if (match->writer != NULL && pawl_replay_writer_flush(match->writer, NULL) == PAWL_OK) {
            take_blocks(recorder, match, 0);
        }
        stop_writer(match);
    }
    start_batch(recorder);
    while (!pawl_recorder_is_idle(recorder)) {
        uv_run(recorder->loop, UV_RUN_ONCE);
    }
    free(recorder->by_room);
    free(recorder->directory);
    free(recorder);
}
