/* Box2D 2.4 behind the engine interface. It has no C API, so this is the project's only C++. */
#include "tests/peers/engines/engine.h"

#include <box2d/box2d.h>
#include <vector>

namespace {

/* As its manual recommends. */
constexpr int velocity_iterations = 8;
constexpr int position_iterations = 3;

struct instance {
    b2World world{b2Vec2(0, 0)};
    std::vector<b2Body *> bodies;
};

b2Vec2 to_box2d(pawl_vec2 vector) {
    return {fix16_to_float(vector.x), fix16_to_float(vector.y)};
}

peer_vector from_box2d(b2Vec2 vector) {
    return {vector.x, vector.y};
}

void add_shape(b2Body *body, b2FixtureDef def, const pawl_geometry &geometry) {
    b2Vec2 points[PAWL_MAX_POLYGON_POINTS];
    for (uint32_t i = 0; i < geometry.point_count; i++) {
        points[i] = to_box2d(geometry.points[i]);
    }
    b2CircleShape circle;
    b2PolygonShape polygon;
    if (geometry.point_count == 1) {
        circle.m_p = points[0];
        circle.m_radius = fix16_to_float(geometry.radius);
        def.shape = &circle;
    } else {
        polygon.Set(points, static_cast<int32>(geometry.point_count));
        def.shape = &polygon;
    }
    body->CreateFixture(&def);
}

b2Body *add_body(b2World &world, const peer_scene &scene, uint32_t index) {
    const peer_body &source = scene.bodies[index];
    b2BodyDef def;
    def.type = source.is_static ? b2_staticBody : b2_dynamicBody;
    def.position = to_box2d(source.position);
    def.linearVelocity = to_box2d(source.velocity);
    def.angle = fix16_to_float(source.angle);
    def.userData.pointer = index;
    b2Body *body = world.CreateBody(&def);

    b2FixtureDef fixture;
    fixture.density = fix16_to_float(source.density);
    fixture.friction = fix16_to_float(scene.friction);
    fixture.restitution = fix16_to_float(scene.restitution);
    for (uint32_t i = 0; i < source.shape_count; i++) {
        add_shape(body, fixture, source.shapes[i]);
    }
    return body;
}

void *create(const peer_scene *scene) {
    auto *self = new instance;
    self->world.SetGravity(to_box2d({0, scene->gravity_y}));
    self->world.SetAllowSleeping(false);
    for (uint32_t i = 0; i < scene->body_count; i++) {
        self->bodies.push_back(add_body(self->world, *scene, i));
    }
    return self;
}

void destroy(void *world) {
    delete static_cast<instance *>(world);
}

void step(void *world) {
    static_cast<instance *>(world)->world.Step(1.0F / PEER_STEPS_A_SECOND, velocity_iterations,
                                               position_iterations);
}

peer_motion motion(void *world, uint32_t index) {
    const b2Body *body = static_cast<instance *>(world)->bodies[index];
    return {from_box2d(body->GetPosition()), from_box2d(body->GetLinearVelocity()),
            body->GetAngle()};
}

peer_mass mass(void *world, uint32_t index) {
    const b2Body *body = static_cast<instance *>(world)->bodies[index];
    const b2Vec2 center = body->GetLocalCenter();
    /* Box2D gives the inertia about the body's origin. */
    const double shift = static_cast<double>(body->GetMass()) * center.LengthSquared();
    return {body->GetMass(), body->GetInertia() - shift, from_box2d(center)};
}

class nearest_hit : public b2RayCastCallback {
  public:
    explicit nearest_hit(peer_hit *target) : hit(target) {
    }

    float ReportFixture(b2Fixture *fixture, const b2Vec2 &point, const b2Vec2 &normal,
                        float fraction) override {
        *hit = {static_cast<uint32_t>(fixture->GetBody()->GetUserData().pointer), fraction,
                from_box2d(point), from_box2d(normal)};
        return fraction; /* shortens the ray, so that only nearer hits follow */
    }

  private:
    peer_hit *hit;
};

bool cast_ray(void *world, pawl_vec2 origin, pawl_vec2 translation, peer_hit *hit) {
    nearest_hit callback(hit);
    hit->body = UINT32_MAX;
    static_cast<instance *>(world)->world.RayCast(&callback, to_box2d(origin),
                                                  to_box2d(origin) + to_box2d(translation));
    return hit->body != UINT32_MAX;
}

} // namespace

const peer_engine peer_box2d_2 = {create, destroy, step, motion, mass, cast_ray};
