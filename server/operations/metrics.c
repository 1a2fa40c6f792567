/* Names and writes the metrics. No label holds anything that a player chose. */
#include "server/operations/metrics.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <time.h>
#include <uv.h>

typedef struct figure {
    const char *name;
    const char *help;
    uint64_t value;
} figure;

void pawl_metrics_collect(pawl_metrics *metrics, pawl_host *host, const pawl_server_def *def) {
    const pawl_server *server = pawl_host_server(host);
    *metrics = (pawl_metrics){.game = def->game,
                              .max_rooms = def->max_rooms,
                              .max_connections = def->max_connections,
                              .is_draining = pawl_server_is_draining(server),
                              .server = *pawl_server_get_stats(server),
                              .host = *pawl_host_get_stats(host)};
    for (uint32_t i = 0; i < PAWL_REJECTION_COUNT; i++) {
        metrics->rejections[i] = pawl_server_rejections(server, (pawl_rejection)i);
    }
    for (uint32_t i = 0; i < PAWL_MEASURE_COUNT; i++) {
        metrics->durations[i] = *pawl_server_durations(server, (pawl_measure)i);
    }
}

/* ---- The format ---- */

static double seconds(int64_t time_ns) {
    return (double)time_ns / (double)PAWL_SECOND_NS;
}

static void write_heading(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_real(FILE *out, const char *name, const char *type, const char *help,
                       double value) {
    write_heading(out, name, type, help);
    fprintf(out, "%s %.15g\n", name, value);
}

static void write_figures(FILE *out, const char *type, const figure *figures, size_t count) {
    for (size_t i = 0; i < count; i++) {
        write_heading(out, figures[i].name, type, figures[i].help);
        fprintf(out, "%s %" PRIu64 "\n", figures[i].name, figures[i].value);
    }
}

static void write_histogram(FILE *out, const char *name, const char *help,
                            const pawl_durations *durations) {
    write_heading(out, name, "histogram", help);
    for (uint32_t i = 0; i < PAWL_DURATION_BUCKETS; i++) {
        fprintf(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, seconds(pawl_duration_bound_ns(i)),
                durations->at_most[i]);
    }
    fprintf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, durations->count);
    fprintf(out, "%s_sum %.9f\n", name, seconds(durations->sum_ns));
    fprintf(out, "%s_count %" PRIu64 "\n", name, durations->count);
}

static void write_label(FILE *out, const char *name, const char *value) {
    fprintf(out, ",%s=\"", name);
    for (const char *next = value; next != NULL && *next != '\0'; next++) {
        if (*next == '"' || *next == '\\') {
            fputc('\\', out);
        }
        fputc(*next == '\n' ? ' ' : *next, out);
    }
    fputc('"', out);
}

/* ---- The server ---- */

static void write_build(FILE *out, const pawl_game *game) {
    write_heading(out, "pawl_build_info", "gauge", "Always 1. Its labels name what is running.");
    fprintf(out, "pawl_build_info{version=\"%s\"", pawl_version());
    write_label(out, "game", game->name);
    write_label(out, "game_build", game->build_id);
    fprintf(out, ",game_version=\"%" PRIu32 "\"} 1\n", game->version);
}

static void write_gauges(FILE *out, const pawl_metrics *metrics) {
    const figure gauges[] = {
        {"pawl_rooms", "Open rooms.", metrics->server.rooms},
        {"pawl_max_rooms", "The limit on rooms.", metrics->max_rooms},
        {"pawl_players", "Players in all rooms.", metrics->server.players},
        {"pawl_connections", "Connections of players and spectators.", metrics->server.connections},
        {"pawl_max_connections", "The limit on connections.", metrics->max_connections},
        {"pawl_draining", "1 once the server starts no more matches.", metrics->is_draining},
    };
    write_figures(out, "gauge", gauges, PAWL_COUNT(gauges));
}

static void write_counters(FILE *out, const pawl_server_stats *stats, const pawl_host_stats *host) {
    const figure counters[] = {
        {"pawl_matches_total", "Matches that have ended.", stats->matches},
        {"pawl_ticks_total", "Ticks of all rooms.", stats->ticks},
        {"pawl_overruns_total", "Steps that took longer than a tick lasts.", stats->overruns},
        {"pawl_desyncs_total", "Times that a client's state differed.", stats->desyncs},
        {"pawl_inputs_late_total", "Ticks that ran without a player's input.", stats->inputs_late},
        {"pawl_inputs_expired_total", "Presses dropped as too late.", stats->inputs_expired},
        {"pawl_inputs_dropped_total", "Inputs out of range or too many.", stats->inputs_dropped},
        {"pawl_packets_received_total", "Datagrams received.", stats->packets_in},
        {"pawl_packets_sent_total", "Datagrams sent.", stats->packets_out},
        {"pawl_packets_unsent_total", "Datagrams that the system refused.", host->packets_unsent},
        {"pawl_received_bytes_total", "UDP payload received.", stats->bytes_in},
        {"pawl_sent_bytes_total", "UDP payload sent.", stats->bytes_out},
        {"pawl_recordings_failed_total", "Replays that were given up.", host->recordings_failed},
    };
    write_figures(out, "counter", counters, PAWL_COUNT(counters));
}

static void write_rejections(FILE *out, const uint64_t *rejections) {
    write_heading(out, "pawl_packets_rejected_total", "counter", "Datagrams dropped, by reason.");
    for (uint32_t i = 0; i < PAWL_REJECTION_COUNT; i++) {
        fprintf(out, "pawl_packets_rejected_total{reason=\"%s\"} %" PRIu64 "\n",
                pawl_rejection_name((pawl_rejection)i), rejections[i]);
    }
}

void pawl_metrics_write(FILE *out, const pawl_metrics *metrics, int64_t since_served_ns) {
    write_build(out, metrics->game);
    write_real(out, "pawl_loop_age_seconds", "gauge", "Time since the server's loop last turned.",
               seconds(since_served_ns));
    write_gauges(out, metrics);
    write_counters(out, &metrics->server, &metrics->host);
    write_rejections(out, metrics->rejections);
    write_histogram(out, "pawl_tick_lateness_seconds", "From a tick's deadline to its start.",
                    &metrics->durations[PAWL_MEASURE_TICK_LATENESS]);
    write_histogram(out, "pawl_step_seconds", "The time that a tick took to run.",
                    &metrics->durations[PAWL_MEASURE_STEP_TIME]);
    write_histogram(out, "pawl_round_trip_seconds", "Each player's round trip, once a second.",
                    &metrics->durations[PAWL_MEASURE_ROUND_TRIP]);
}

/* ---- The process ---- */

static void write_descriptors(FILE *out) {
    DIR *folder = opendir("/proc/self/fd");
    if (folder != NULL) {
        int count = -1; /* the folder's own */
        for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
            count += entry->d_name[0] != '.';
        }
        closedir(folder);
        write_real(out, "process_open_fds", "gauge", "Open file descriptors.", count);
    }
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        write_real(out, "process_max_fds", "gauge", "The limit on file descriptors.",
                   (double)limit.rlim_cur);
    }
}

void pawl_metrics_write_process(FILE *out, double start_utc_seconds) {
    write_real(out, "process_start_time_seconds", "gauge", "The start, since the Unix epoch.",
               start_utc_seconds);
    struct timespec used;
    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) == 0) {
        write_real(out, "process_cpu_seconds_total", "counter", "User and system CPU time.",
                   (double)used.tv_sec + seconds(used.tv_nsec));
    }
    size_t resident_bytes = 0;
    if (uv_resident_set_memory(&resident_bytes) == 0) {
        write_real(out, "process_resident_memory_bytes", "gauge", "Resident memory.",
                   (double)resident_bytes);
    }
    write_descriptors(out);
}
