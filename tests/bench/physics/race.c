/* Every repeat does the same work and noise only adds time, so each turn counts at its fastest. */
#include "tests/bench/physics/race.h"

#include "tests/bench/report/report.h"

static void take_turn(racer *runner, uint32_t turn, uint32_t steps, bool is_first_repeat) {
    double start_ms = bench_thread_ms();
    for (uint32_t i = 0; i < steps; i++) {
        runner->engine->step(runner->world);
    }
    double spent_ms = bench_thread_ms() - start_ms;
    if (is_first_repeat || spent_ms < runner->best_turn_ms[turn]) {
        runner->best_turn_ms[turn] = spent_ms;
    }
}

static bool run_once(const scene *built, racer *racers, uint32_t count, bool is_first_repeat) {
    bool is_sound = true;
    for (uint32_t i = 0; i < count; i++) {
        racers[i].world = racers[i].engine->create(&built->data);
        is_sound = is_sound && racers[i].world;
    }
    for (uint32_t turn = 0; turn < RACE_TURNS && is_sound; turn++) {
        for (uint32_t i = 0; i < count; i++) {
            take_turn(&racers[i], turn, built->plan->steps / RACE_TURNS, is_first_repeat);
        }
    }
    for (racer *runner = racers; runner < racers + count; runner++) {
        if (is_sound && is_first_repeat) {
            is_sound = quality_measure(built, runner->engine, runner->world, runner->quality);
        }
        if (runner->world) {
            runner->engine->destroy(runner->world);
        }
    }
    return is_sound;
}

bool race_run(const scene *built, racer *racers, uint32_t racer_count, uint32_t repeats) {
    for (uint32_t repeat = 0; repeat < repeats; repeat++) {
        if (!run_once(built, racers, racer_count, repeat == 0)) {
            return false;
        }
    }
    for (racer *runner = racers; runner < racers + racer_count; runner++) {
        runner->step_ms = 0;
        for (uint32_t turn = 0; turn < RACE_TURNS; turn++) {
            runner->step_ms += runner->best_turn_ms[turn] / built->plan->steps;
        }
    }
    return true;
}
