/* ./dev bench physics: the same scenes on Pawl and its peers, with quality beside time. */
#include "common/cli/options.h"
#include "tests/bench/physics/race.h"
#include "tests/bench/physics/rollback.h"
#include "tests/bench/report/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SCENE_COUNT = 4,
    ENGINE_COUNT = 4,
    MAX_REPEATS = 100
};

static const scene_plan plans[SCENE_COUNT] = {
    {"pyramid", SCENE_PYRAMID, .moving_bodies = 210, .columns = 20, .steps = 600, .target = 0.45},
    {"pile-1k", SCENE_PILE, .moving_bodies = 1000, .columns = 40, .steps = 600, .target = 0.6,
     .measures_rollback = true},
    {"pile-10k", SCENE_PILE, .moving_bodies = 10000, .columns = 200, .steps = 200, .target = 0.35},
    {"gas-1k", SCENE_GAS, .moving_bodies = 1000, .columns = 32, .steps = 600, .target = 0.25},
};

/* Of a step, for a save, a hash and a restore together. */
static const double snapshot_target = 0.1;

static const racer engines[ENGINE_COUNT] = {
    {.name = "pawl", .engine = &peer_pawl},
    {.name = "box2d-2", .engine = &peer_box2d_2},
    {.name = "box2d-3", .engine = &peer_box2d_3},
    {.name = "chipmunk", .engine = &peer_chipmunk},
};

static const bench_row quality_rows[QUALITY_COUNT] = {
    [QUALITY_TOP_DRIFT_CM] = {.quality = "top-drift", .unit = "cm"},
    [QUALITY_DEEPEST_OVERLAP_CM] = {.quality = "deepest-overlap", .unit = "cm"},
    [QUALITY_ESCAPED_BODIES] = {.quality = "escaped", .unit = "bodies"},
    [QUALITY_ENERGY_KEPT_PERCENT] = {.quality = "energy-kept", .unit = "%"},
};

/* A set has a bit for each index, and is empty if the option was not given. */
typedef struct settings {
    uint32_t scene_set;
    uint32_t engine_set;
    uint32_t repeats;
    bool is_json;
} settings;

static bool is_chosen(uint32_t set, uint32_t index) {
    return set == 0 || (set >> index & 1) != 0;
}

static pawl_result refuse(pawl_error *error, const char *text, const char *choices) {
    error->result = PAWL_ERROR_ARGUMENT;
    snprintf(error->message, sizeof error->message, "\"%.40s\" is not %s", text, choices);
    return error->result;
}

static pawl_result choose_scene(const char *text, void *set, pawl_error *error) {
    for (uint32_t i = 0; i < SCENE_COUNT; i++) {
        if (strcmp(text, plans[i].name) == 0) {
            *(uint32_t *)set |= 1U << i;
            return PAWL_OK;
        }
    }
    return refuse(error, text, "pyramid, pile-1k, pile-10k or gas-1k");
}

static pawl_result choose_engine(const char *text, void *set, pawl_error *error) {
    for (uint32_t i = 0; i < ENGINE_COUNT; i++) {
        if (strcmp(text, engines[i].name) == 0) {
            *(uint32_t *)set |= 1U << i | 1U; /* every row needs Pawl's figure */
            return PAWL_OK;
        }
    }
    return refuse(error, text, "pawl, box2d-2, box2d-3 or chipmunk");
}

static bool read_settings(int argc, char **argv, settings *chosen, int *status) {
    pawl_options options = {
        .program = "bench-physics",
        .summary = "Times the same scenes on Pawl and on other physics engines.",
        .examples = "./dev bench physics --json\n"
                    "./dev bench physics --scene pile-1k --engine box2d-2 --repeats 5",
    };
    const pawl_option rows[] = {
        pawl_option_custom("scene", "NAME", choose_scene, &chosen->scene_set,
                           "only pyramid, pile-1k, pile-10k or gas-1k; may be repeated"),
        pawl_option_custom("engine", "NAME", choose_engine, &chosen->engine_set,
                           "only box2d-2, box2d-3 or chipmunk beside Pawl, or pawl alone; may be "
                           "repeated"),
        pawl_option_u32("repeats", "N", &chosen->repeats, 1, MAX_REPEATS, "runs of each scene"),
        pawl_option_flag("json", &chosen->is_json, "print JSON Lines"),
    };
    pawl_options_add(&options, "Options", rows, sizeof rows / sizeof rows[0]);
    return pawl_options_parse(&options, argc, argv, status);
}

/* Pawl is the first racer. Alone, it gets rows with no peer. */
static void report_race(bench_report *report, const scene_plan *plan, const racer *racers,
                        uint32_t count) {
    const racer *first_peer = count > 1 ? racers + 1 : racers;
    for (const racer *peer = first_peer; peer < racers + count; peer++) {
        bench_row row = {.name = plan->name,
                         .unit = "ms",
                         .pawl = racers->step_ms,
                         .peer = count > 1 ? peer->name : NULL,
                         .peer_value = peer->step_ms,
                         .target = peer->engine == &peer_box2d_2 ? plan->target : 1};
        bench_report_row(report, &row);
    }
    for (uint32_t kind = 0; kind < QUALITY_COUNT; kind++) {
        if (!quality_applies(plan->kind, kind)) {
            continue;
        }
        for (const racer *peer = first_peer; peer < racers + count; peer++) {
            bench_row row = quality_rows[kind];
            row.name = plan->name;
            row.pawl = racers->quality[kind];
            row.peer = count > 1 ? peer->name : NULL;
            row.peer_value = peer->quality[kind];
            bench_report_row(report, &row);
        }
    }
}

static bool run_rollback(bench_report *report, const scene *built, uint32_t repeats) {
    rollback_times best = {INFINITY, INFINITY, INFINITY};
    for (uint32_t i = 0; i < repeats; i++) {
        rollback_times times;
        if (!rollback_measure(built, &times)) {
            return false;
        }
        best.snapshot_ms = fmin(best.snapshot_ms, times.snapshot_ms);
        best.step_ms = fmin(best.step_ms, times.step_ms);
        best.restored_step_ms = fmin(best.restored_step_ms, times.restored_step_ms);
    }
    bench_row row = {.name = "save-hash-restore-1k",
                     .unit = "ms",
                     .pawl = best.snapshot_ms,
                     .peer = "pawl-step",
                     .peer_value = best.step_ms,
                     .target = snapshot_target};
    bench_report_row(report, &row);
    row.name = "step-after-restore-1k";
    row.pawl = best.restored_step_ms;
    row.target = 0;
    bench_report_row(report, &row);
    return true;
}

static bool run_scene(bench_report *report, const scene_plan *plan, racer *racers, uint32_t count,
                      uint32_t repeats) {
    scene built;
    bool is_sound = scene_create(plan, &built) && race_run(&built, racers, count, repeats);
    if (is_sound) {
        report_race(report, plan, racers, count);
        is_sound = !plan->measures_rollback || run_rollback(report, &built, repeats);
    }
    scene_destroy(&built);
    return is_sound;
}

int main(int argc, char **argv) {
    settings chosen = {.repeats = 3};
    int status = EXIT_SUCCESS;
    if (!read_settings(argc, argv, &chosen, &status)) {
        return status;
    }
    bench_report report = {.is_json = chosen.is_json};
    racer racers[ENGINE_COUNT] = {engines[0]};
    uint32_t count = 1;
    for (uint32_t i = 1; i < ENGINE_COUNT; i++) {
        if (is_chosen(chosen.engine_set, i) && engines[i].engine->create) {
            racers[count++] = engines[i];
        } else if (is_chosen(chosen.engine_set, i)) {
            bench_report_skipped(&report, engines[i].name, "PyPI's pyb2d3 did not install");
        }
    }
    for (uint32_t i = 0; i < SCENE_COUNT; i++) {
        if (is_chosen(chosen.scene_set, i) &&
            !run_scene(&report, &plans[i], racers, count, chosen.repeats)) {
            fprintf(stderr, "bench-physics: %s: out of memory, or a restore changed the result\n",
                    plans[i].name);
            return EXIT_FAILURE;
        }
    }
    return bench_report_finish(&report);
}
