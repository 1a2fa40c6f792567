/* The blocking half of recording: folders, names, and a replay's file on the disk. */
#ifndef PAWL_SERVER_REPLAY_FILE_H
#define PAWL_SERVER_REPLAY_FILE_H

#include <pawl/replay.h>

#include <uv.h>

/* Starts as zeros, but for the path. Use it from one thread at a time. */
typedef struct pawl_replay_file {
    const char *path;
    uv_file descriptor;
    bool is_open;
    pawl_error error; /* the first; from then on nothing is written */
} pawl_replay_file;

/* Makes the folder and its parents if need be, and proves that a file can be made in it. */
pawl_result pawl_replay_directory_prepare(const char *directory, pawl_error *error);

/* "DIRECTORY/20261225T105845Z-0123456789abcdef.pawl", from the match's start and id, of which
 * players choose neither. The caller frees it. NULL if memory is short. */
char *pawl_replay_path_create(const char *directory, const pawl_match_header *header);

/* Seals and appends. The first call creates the file, and fails if it exists. */
void pawl_replay_file_write(pawl_replay_file *file, pawl_replay_block *block);

/* Waits until the disk has it all. */
void pawl_replay_file_close(pawl_replay_file *file);

#endif
