/* ./dev bench replay: a long match of arena, each figure beside its target. */
#include "common/cli/options.h"
#include "common/games/arena/arena.h"
#include "tests/bench/replay/match.h"
#include "tests/bench/report/report.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    NAME_BYTES = 64,
    MINUTE_TICKS = 60 * BENCH_TICKS_PER_SECOND,
    KEYFRAME_TICKS = PAWL_REPLAY_KEYFRAME_SECONDS * BENCH_TICKS_PER_SECOND,
    MAX_SEEKS = 240, /* every keyframe of an hour */
    CUT_SEEKS = 10,
    MEGABYTES_PER_HOUR = 8,
    VERIFY_SPEED = 200,
    SEEK_MS = 100,
    GROWTH_MEGABYTES = 1
};

typedef struct replay_bench {
    bench_report report;
    pawl_error error;
    char path[sizeof "/tmp/pawl-bench-XXXXXX"];
    uint64_t minutes;
    long size_bytes;
} replay_bench;

static void hold(replay_bench *bench, const char *what, const char *unit, double value,
                 bench_bound bound, double limit) {
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "replay-%umin/%s", (uint32_t)bench->minutes, what);
    bench_report_figure(&bench->report, &(bench_figure){name, unit, value, bound, limit});
}

static double peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024 / 1e6;
}

static bool record(replay_bench *bench) {
    FILE *file = fopen(bench->path, "wb");
    if (file == NULL) {
        pawl_fail(&bench->error, PAWL_ERROR_SYSTEM, "cannot write %s", bench->path);
        return false;
    }
    uint64_t aim_count = 0;
    const pawl_result result =
        bench_record_match(file, bench->minutes * MINUTE_TICKS, &aim_count, &bench->error);
    bench->size_bytes = ftell(file);
    fclose(file);
    if (result == PAWL_OK) {
        const double minutes = (double)bench->minutes;
        hold(bench, "aims", "per bot and s", (double)aim_count / BENCH_BOTS / minutes / 60,
             BENCH_UNBOUNDED, 0);
        hold(bench, "size", "MB per hour", (double)bench->size_bytes / 1e6 * 60 / minutes,
             BENCH_AT_MOST, MEGABYTES_PER_HOUR);
    }
    return result == PAWL_OK;
}

static bool verify(replay_bench *bench) {
    const double start_ms = bench_thread_ms();
    pawl_replay_reader *reader = NULL;
    pawl_replay_verdict verdict;
    const bool agrees =
        pawl_replay_open(bench->path, &reader, &bench->error) == PAWL_OK &&
        pawl_replay_verify(reader, &pawl_arena_game, &verdict, &bench->error) == PAWL_OK;
    pawl_replay_close(reader);
    if (agrees) {
        const double match_ms = (double)verdict.tick * 1000 / BENCH_TICKS_PER_SECOND;
        hold(bench, "verify", "times real time", match_ms / (bench_thread_ms() - start_ms),
             BENCH_AT_LEAST, VERIFY_SPEED);
    }
    return agrees;
}

/* From opening the file to the state of `tick`, and then `back_count` single ticks backward. */
static bool time_seek(replay_bench *bench, uint64_t tick, uint32_t back_count, double *worst_ms,
                      double *back_ms) {
    const double start_ms = bench_thread_ms();
    pawl_replay_reader *reader = NULL;
    pawl_sim *sim = NULL;
    bool is_good =
        pawl_replay_open(bench->path, &reader, &bench->error) == PAWL_OK &&
        pawl_replay_create_sim(reader, &pawl_arena_game, &sim, &bench->error) == PAWL_OK &&
        pawl_replay_seek(reader, sim, tick, &bench->error) == PAWL_OK;
    const double there_ms = bench_thread_ms();
    *worst_ms = fmax(*worst_ms, there_ms - start_ms);
    for (uint32_t i = 1; i <= back_count && is_good; i++) {
        is_good = pawl_replay_seek(reader, sim, tick - i, &bench->error) == PAWL_OK;
        *back_ms = (bench_thread_ms() - there_ms) / i;
    }
    pawl_sim_destroy(sim);
    pawl_replay_close(reader);
    return is_good;
}

/* The tick before a keyframe is the farthest from the keyframe before. */
static bool seek(replay_bench *bench, const char *what, uint64_t max_count) {
    const uint64_t keyframe_count = bench->minutes * MINUTE_TICKS / KEYFRAME_TICKS;
    const uint64_t count = keyframe_count < max_count ? keyframe_count : max_count;
    double worst_ms = 0;
    for (uint64_t i = 1; i <= count; i++) {
        if (!time_seek(bench, keyframe_count * i / count * KEYFRAME_TICKS - 1, 0, &worst_ms,
                       NULL)) {
            return false;
        }
    }
    hold(bench, what, "ms", worst_ms, BENCH_UNDER, SEEK_MS);
    return true;
}

static bool step_back(replay_bench *bench) {
    double seek_ms = 0;
    double back_ms = 0;
    if (!time_seek(bench, bench->minutes * MINUTE_TICKS / 2, KEYFRAME_TICKS, &seek_ms, &back_ms)) {
        return false;
    }
    hold(bench, "tick-back-mean", "ms", back_ms, BENCH_UNBOUNDED, 0);
    return true;
}

/* Without its last byte, the file has no index that counts. */
static bool cut(replay_bench *bench) {
    if (truncate(bench->path, bench->size_bytes - 1) != 0) {
        pawl_fail(&bench->error, PAWL_ERROR_SYSTEM, "cannot cut %s", bench->path);
        return false;
    }
    return true;
}

static bool run(replay_bench *bench) {
    if (!record(bench) || !verify(bench) || !seek(bench, "seek-worst", MAX_SEEKS) ||
        !step_back(bench) || !cut(bench) || !seek(bench, "cut-seek-worst", CUT_SEEKS)) {
        return false;
    }
    hold(bench, "peak-memory", "MB", peak_megabytes(), BENCH_UNBOUNDED, 0);
    return true;
}

static bool run_tenfold(replay_bench *bench) {
    const double before = peak_megabytes();
    bench->minutes *= 10;
    if (!run(bench)) {
        return false;
    }
    hold(bench, "memory-growth", "MB", peak_megabytes() - before, BENCH_AT_MOST, GROWTH_MEGABYTES);
    return true;
}

int main(int argc, char **argv) {
    replay_bench bench = {.path = "/tmp/pawl-bench-XXXXXX", .minutes = 60};
    bool is_long = false;
    pawl_options options = {
        .program = "bench-replay",
        .summary = "Records a match of arena with 16 bots, verifies it and seeks in it.",
        .examples = "./dev bench replay --json\n./dev bench replay --long",
    };
    const pawl_option rows[] = {
        pawl_option_u64("minutes", "N", &bench.minutes, 1, 6000, "of match time"),
        pawl_option_flag("long", &is_long, "then ten times as long, and compare the memory"),
        pawl_option_flag("json", &bench.report.is_json, "print JSON Lines"),
    };
    pawl_options_add(&options, "Options", rows, PAWL_COUNT(rows));
    int status = EXIT_SUCCESS;
    if (!pawl_options_parse(&options, argc, argv, &status)) {
        return status;
    }
    const int descriptor = mkstemp(bench.path);
    if (descriptor < 0) {
        perror("bench-replay: cannot make a file in /tmp");
        return EXIT_FAILURE;
    }
    close(descriptor);
    const bool is_done = run(&bench) && (!is_long || run_tenfold(&bench));
    remove(bench.path);
    if (!is_done) {
        fprintf(stderr, "bench-replay: %s\n", bench.error.message);
        return EXIT_FAILURE;
    }
    return bench_report_finish(&bench.report);
}
