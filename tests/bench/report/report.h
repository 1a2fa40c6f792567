/* What every benchmark prints: a table, or JSON Lines, of Pawl's figures beside a peer's. */
#ifndef PAWL_TESTS_BENCH_REPORT_H
#define PAWL_TESTS_BENCH_REPORT_H

#include <stdbool.h>
#include <stdint.h>

/* Set `is_json`, and leave the rest zero. */
typedef struct bench_report {
    bool is_json;
    bool has_heading;
    bool has_lost_output;
    uint32_t targets_met;
    uint32_t targets_missed;
} bench_report;

typedef struct bench_row {
    const char *name;
    const char *quality; /* what was measured beside the main figure; NULL for that figure */
    const char *unit;
    double pawl;
    const char *peer; /* NULL if Pawl ran alone */
    double peer_value;
    double target; /* the most that pawl / peer_value should be; 0 for no target */
} bench_row;

typedef enum bench_bound {
    BENCH_UNBOUNDED,
    BENCH_EXACTLY,
    BENCH_AT_MOST,
    BENCH_UNDER,
    BENCH_AT_LEAST
} bench_bound;

/* A figure that is held against a fixed limit, and not against a peer. */
typedef struct bench_figure {
    const char *name;
    const char *unit;
    double pawl;
    bench_bound bound;
    double limit;
} bench_figure;

void bench_report_figure(bench_report *report, const bench_figure *figure);
void bench_report_row(bench_report *report, const bench_row *row);
void bench_report_skipped(bench_report *report, const char *peer, const char *reason);

/* Prints the summary, and returns the exit status. A missed target is a result, not a failure. */
int bench_report_finish(bench_report *report);

/* Processor time of this thread, which does not count while other programs run. */
double bench_thread_ms(void);

#endif
