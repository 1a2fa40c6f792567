/* Samples the times of uneven steps, and thins the samples out as the replay grows. */
#include "client/playback/timetable.h"

#include "common/base/integer.h"

void pawl_timetable_add(pawl_timetable *table, int64_t step_ns) {
    table->is_uneven |= step_ns != pawl_tick_step_ns(table->rate);
    table->total_ns += pawl_min_i64(step_ns, INT64_MAX - table->total_ns);
    const uint64_t index = table->step_count++ >> table->stride_bits;
    if (index == PAWL_TIMETABLE_ENTRIES) {
        for (size_t i = 0; i <= PAWL_TIMETABLE_ENTRIES / 2; i++) {
            table->times_ns[i] = table->times_ns[2 * i];
        }
        table->stride_bits++;
    }
    table->times_ns[((table->step_count - 1) >> table->stride_bits) + 1] = table->total_ns;
}

int64_t pawl_timetable_time_ns(const pawl_timetable *table, uint64_t steps) {
    steps = pawl_min_u64(steps, table->step_count);
    if (!table->is_uneven) {
        return pawl_tick_time_ns(table->rate, steps);
    }
    if (steps == table->step_count) {
        return table->total_ns;
    }
    const uint64_t index = steps >> table->stride_bits;
    const uint64_t first = index << table->stride_bits;
    const uint64_t span =
        pawl_min_u64(UINT64_C(1) << table->stride_bits, table->step_count - first);
    const int64_t span_ns = table->times_ns[index + 1] - table->times_ns[index];
    return table->times_ns[index] + span_ns / (int64_t)span * (int64_t)(steps - first);
}

uint64_t pawl_timetable_steps_at(const pawl_timetable *table, int64_t time_ns) {
    uint64_t low = 0;
    uint64_t high = table->step_count;
    while (low < high) {
        const uint64_t middle = high - (high - low) / 2;
        if (pawl_timetable_time_ns(table, middle) <= time_ns) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}
