/* pawl-client's command line. */
#ifndef PAWL_PROGRAM_OPTIONS_H
#define PAWL_PROGRAM_OPTIONS_H

#include "client/program/pacer.h"
#include "common/cli/cli.h"

#include <pawl/client.h>

typedef struct pawl_window_size {
    uint32_t width;
    uint32_t height;
} pawl_window_size;

/* A limit of 0 is none, and so is a path of NULL. */
typedef struct pawl_play_options {
    pawl_shared_options shared;
    pawl_client_def client;
    bool spectate;

    const char *script_path;
    bool bot;

    bool headless;
    pawl_window_size size;
    const char *font_path;
    pawl_frame_times frame_times;

    int64_t limit_ns;
    uint64_t limit_ticks;
    uint64_t limit_frames;

    const char *screenshot_path;
    const char *hashes_path;
    const char *trace_path;
    const char *reports_path;
} pawl_play_options;

/* Like pawl_options_parse. */
bool pawl_play_options_parse(pawl_play_options *play, int argc, char *const *argv,
                             int *exit_status);

#endif
