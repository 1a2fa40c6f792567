/* Shots, ricochets and reloading. */
#include "common/games/loops/state.h"

enum {
    BULLET_SPEED = PAWL_FIX(24),
    BULLET_RADIUS = PAWL_RATIO(8, 100),
    BULLET_LIFE_MS = 4000,
    SHOT_INTERVAL_MS = 250,
    SPREAD = PAWL_RATIO(15, 1000), /* radians to either side */
    RELOAD_DISTANCE = PAWL_FIX(1)
};

static void emit(loops_game *game, uint32_t type, const loops_bullet *bullet, pawl_vec2 place) {
    const loops_run *run = &game->runs[bullet->run];
    const uint64_t key = (uint64_t)game->match->loop << 40 | (uint64_t)bullet->run << 24 |
                         (uint64_t)bullet->shot << 8 | bullet->ricochets;
    pawl_step_emit(game->context,
                   (pawl_event){key,
                                type,
                                run->slot,
                                {place.x, place.y, (int32_t)(run->number & INT32_MAX),
                                 (int32_t)bullet->ricochets}});
}

/* It starts inside its runner, which is never inside a wall. */
static void launch(loops_game *game, loops_run *run, loops_bullet *bullet) {
    const fix16_t spread = pawl_random_between(&run->random, -SPREAD, SPREAD);
    pawl_body_def def = pawl_body_default_def();
    def.type = PAWL_BODY_DYNAMIC;
    def.position = loops_chest(run);
    def.velocity =
        pawl_vec2_scale(pawl_vec2_from_angle(pawl_fix_add(run->aim, spread)), BULLET_SPEED);
    def.gravity_scale = 0;
    def.is_bullet = true;
    def.has_fixed_rotation = true;
    pawl_shape_def shape = pawl_shape_default_def();
    shape.friction = 0;
    shape.restitution = PAWL_FIX_ONE;
    shape.filter = (pawl_filter){LOOPS_LAYER_BULLET, LOOPS_LAYERS_SOLID | LOOPS_LAYER_SHIELD, 0};
    const pawl_geometry circle = pawl_circle(BULLET_RADIUS);
    if (pawl_body_create(&game->world, &def, &bullet->body, NULL) == PAWL_OK) {
        pawl_shape_create(&game->world, bullet->body, &shape, &circle, NULL, NULL);
    }
}

void pawl_loops_pull_trigger(loops_game *game, uint32_t run_index) {
    loops_run *run = &game->runs[run_index];
    loops_thing *gun = pawl_loops_held(game, run_index);
    const uint32_t tick = game->match->tick;
    if (gun == NULL || gun->kind != LOOPS_GUN || tick < gun->until_tick) {
        return;
    }
    gun->until_tick = tick + pawl_loops_ticks(game->setup, SHOT_INTERVAL_MS);
    const loops_bullet shot = {.run = run_index,
                               .shot = ++run->trigger_count,
                               .until_tick = tick + pawl_loops_ticks(game->setup, BULLET_LIFE_MS)};
    loops_bullet *bullet =
        gun->rounds > 0 ? pawl_array_push(&game->arrays[LOOPS_ARRAY_BULLETS]) : NULL;
    if (bullet != NULL) {
        gun->rounds--;
        *bullet = shot;
        launch(game, run, bullet);
    }
    emit(game, bullet != NULL ? LOOPS_EVENT_SHOT : LOOPS_EVENT_CLICK, &shot, loops_chest(run));
}

static void strike(loops_game *game, pawl_body_id body) {
    const uint32_t index = pawl_body_user_data(&game->world, body) - 1;
    if (index >= game->thing_count) {
        return;
    }
    loops_thing *thing = &game->things[index];
    if (thing->kind == LOOPS_TARGET) {
        thing->until_tick =
            game->match->tick + 1 + pawl_loops_ticks(game->setup, thing->amount * 1000);
    } else if (thing->kind == LOOPS_ROPE) {
        pawl_joint_destroy(&game->world, thing->joint);
        pawl_body_set_awake(&game->world, thing->body, true);
    }
}

static void count_ricochets(loops_game *game, loops_bullet *bullet,
                            const pawl_world_events *events) {
    for (uint32_t i = 0; i < events->contact_begin_count; i++) {
        const pawl_contact_event *hit = &events->contact_begins[i];
        const bool is_a = pawl_body_id_equal(hit->body_a, bullet->body);
        if ((is_a || pawl_body_id_equal(hit->body_b, bullet->body)) &&
            bullet->ricochets < LOOPS_MAX_RICOCHETS) {
            bullet->ricochets++;
            emit(game, LOOPS_EVENT_RICOCHET, bullet, hit->point);
            strike(game, is_a ? hit->body_b : hit->body_a);
        }
    }
}

void pawl_loops_update_bullets(loops_game *game) {
    pawl_array *array = &game->arrays[LOOPS_ARRAY_BULLETS];
    const pawl_world_events events = pawl_world_get_events(&game->world);
    for (uint32_t i = 0; i < array->count;) {
        loops_bullet *bullet = (loops_bullet *)array->items + i;
        count_ricochets(game, bullet, &events);
        if (bullet->ricochets >= LOOPS_MAX_RICOCHETS || game->match->tick >= bullet->until_tick) {
            pawl_body_destroy(&game->world, bullet->body);
            pawl_array_remove(array, i);
        } else {
            i++;
        }
    }
}

static void reload(loops_game *game, loops_thing *gun) {
    const pawl_vec2 place = pawl_body_position(&game->world, gun->body);
    for (uint32_t i = 0; i < game->thing_count; i++) {
        loops_thing *ammo = &game->things[i];
        if (ammo->kind == LOOPS_AMMO && pawl_body_exists(&game->world, ammo->body) &&
            pawl_vec2_distance(pawl_body_position(&game->world, ammo->body), place) <=
                RELOAD_DISTANCE) {
            pawl_body_destroy(&game->world, ammo->body);
            const uint32_t slot =
                ammo->holder != 0 ? game->runs[ammo->holder - 1].slot : PAWL_NO_SLOT;
            ammo->holder = 0;
            gun->rounds = LOOPS_MAGAZINE;
            pawl_step_emit(game->context, (pawl_event){(uint64_t)game->match->loop << 32 | i,
                                                       LOOPS_EVENT_RELOAD,
                                                       slot,
                                                       {place.x, place.y}});
            return;
        }
    }
}

void pawl_loops_reload_guns(loops_game *game) {
    for (uint32_t i = 0; i < game->thing_count; i++) {
        if (game->things[i].kind == LOOPS_GUN && game->things[i].rounds == 0) {
            reload(game, &game->things[i]);
        }
    }
}
