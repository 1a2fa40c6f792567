/* Rooms share their wakings, four at a time. */
#include "server/core/core.h"
#include "tests/server/core/bench.h"

Test(waking, four_rooms_tick_together_and_the_fifth_keeps_its_own_time) {
    static const char *const rooms[] = {"a", "b", "c", "d", "e"};
    bench self = {0};
    bench_serve(&self, pawl_server_default_def());
    for (uint32_t i = 0; i < PAWL_COUNT(rooms); i++) {
        pawl_client_def def = PLAYERS("Ada");
        def.room = rooms[i];
        bench_join(&self, def);
        bench_run(&self, 105); /* 6.3 ticks */
    }
    bench_run(&self, 1005);
    const int64_t first_ns = self.server->venues[0]->deadline_ns;
    for (uint32_t i = 0; i < PAWL_COUNT(rooms); i++) {
        const int64_t apart_ns = self.server->venues[i]->deadline_ns - first_ns;
        cr_assert_eq(apart_ns > -PAWL_MICROSECOND_NS && apart_ns < PAWL_MICROSECOND_NS, i < 4);
        cr_assert_eq(pawl_client_get_status(self.guests[i].client), PAWL_CLIENT_PLAYING);
    }
    bench_close(&self);
}
