/* Draws what events have left behind: sparks, flashes, waves, shards and scorch marks. */
#include "common/games/arena/draw.h"

#define STREAK_S 0.045F /* a spark is as long as it flies in this time */

void pawl_arena_draw_scorches(const arena_scene *scene) {
    arena_set_pen(scene->list, PAWL_BLEND_OVER, 1.1F);
    for (uint32_t i = 0; i < ARENA_MAX_SCORCHES; i++) {
        const arena_scorch *scorch = &scene->effects->scorches[i];
        if (scorch->left_s > 0 && arena_is_in_view(scene, scorch->position, 2)) {
            pawl_draw_disc(scene->list, scorch->position, 0.35F,
                           pawl_rgba(ARENA_COLOR_VOID, fminf(scorch->left_s / 20, 0.6F)));
        }
    }
    arena_set_pen(scene->list, PAWL_BLEND_OVER, 0);
}

static void draw_particle(pawl_draw_list *list, const arena_particle *particle) {
    const float left = particle->left_s / particle->life_s;
    const pawl_point at = particle->position;
    const pawl_color hot =
        pawl_color_fade(arena_lighten(particle->color, left * left * 0.6F), fminf(left * 1.6F, 1));
    switch (particle->kind) {
    case ARENA_PARTICLE_SPARK:
        pawl_draw_line(
            list, at,
            arena_shift(at, -particle->velocity.x * STREAK_S, -particle->velocity.y * STREAK_S),
            particle->size, hot);
        break;
    case ARENA_PARTICLE_FLASH:
        pawl_draw_glow(list, at, particle->size, pawl_color_fade(hot, left));
        break;
    case ARENA_PARTICLE_WAVE:
        pawl_draw_ring(list, at, particle->size * (1 - 0.85F * left * left), 0.02F + 0.16F * left,
                       pawl_color_fade(hot, 0.8F));
        break;
    case ARENA_PARTICLE_SHARD:
        pawl_draw_box(list, at, pawl_point_at(particle->size * 2, particle->size),
                      (at.x + at.y) * 4, 0, 0, hot);
        break;
    }
}

void pawl_arena_draw_particles(const arena_scene *scene) {
    arena_set_pen(scene->list, PAWL_BLEND_ADD, 0);
    for (uint32_t i = 0; i < ARENA_MAX_PARTICLES; i++) {
        if (scene->effects->particles[i].left_s > 0) {
            draw_particle(scene->list, &scene->effects->particles[i]);
        }
    }
    arena_set_pen(scene->list, PAWL_BLEND_OVER, 0);
}
