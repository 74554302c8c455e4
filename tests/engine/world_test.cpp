// Worlds from C++ alone, which also puts every pass of theirs under the sanitizers.
#include "world/world.h"

#include <gtest/gtest.h>

#include <numbers>

#include "models/shapes.h"
#include "picture/places.h"
#include "world/casters.h"
#include "world/model.h"

namespace afield::world {
namespace {

models::Accessor floatRows(const std::vector<float>& numbers, size_t width) {
  const std::string_view bytes(reinterpret_cast<const char*>(numbers.data()), 4 * numbers.size());
  return models::Accessor::read({'f', 4}, numbers.size() / width, width, bytes, 0, 0, "the test");
}

/// A ball that goes from x = -1 to 1 in a second.
Model::Content flyingBall(std::shared_ptr<Material> material) {
  auto rig = std::make_shared<models::Rig>();
  rig->nodes.push_back({.name = "ball", .mesh = 0});
  rig->meshes.push_back({models::sphere(0.5, 16)});
  using models::Channel;
  rig->animations.push_back({"Fly",
                             {Channel(0, Channel::Path::kTranslation, Channel::Curve::kLinear,
                                      floatRows({0, 1}, 1), floatRows({-1, 2, 0, 1, 2, 0}, 3))}});
  rig->finish({});
  return {std::move(rig), {std::move(material)}};
}

TEST(World, AModelsShadowFollowsItsAnimation) {
  const auto world = World::make();
  world->environment = Environment(Environment::Kind::Plain);
  world->sky = glm::dvec3(0.25);
  world->camera.set(scene::Camera::Position, {0, 2, 6});
  const auto matt = std::make_shared<Material>();
  matt->setNumbers(Material::Specular, std::array{0.0});
  const auto floor = std::make_shared<Body>(models::plane({8, 8}, 1), false);
  floor->material = matt;
  const auto sun = std::make_shared<Light>(Light::Kind::Sun);
  sun->position = {0, 1, 0};
  sun->strength = std::numbers::pi;
  sun->shadows = true;
  sun->shadowSize = 128;
  const auto ball = std::make_shared<Model>(flyingBall(matt), std::nullopt);
  world->attach(floor);
  world->attach(sun);
  world->attach(ball);

  const auto middleAt = [&](double time) {
    ball->setTime(time);
    std::array<picture::Color, 81> pixels{};
    picture::read(*world->picture(World::Image::Light), {9, 9}, false, pixels[0].data());
    return pixels[40][0];
  };
  EXPECT_NEAR(middleAt(0), 0.8 * 1.25, 2e-3);
  EXPECT_NEAR(middleAt(0.5), 0.8 * 0.25, 2e-3);
  ball->replace(flyingBall(matt));
  EXPECT_NEAR(middleAt(0.5), 0.8 * 0.25, 2e-3);
  EXPECT_EQ(glGetError(), GL_NO_ERROR);
}

TEST(World, SmallCastersAreFilledWithNoGapsAndLargeOnesAreLeft) {
  // A slope of 20 by 20 squares, which reaches past the second of two cells on every side.
  const models::Piece slope = models::plane({3, 3}, 20);
  std::vector<glm::vec3> places;
  places.reserve(slope.rest.positions.size());
  for (const glm::vec3& at : slope.rest.positions) places.emplace_back(at.x, at.z, at.x / 2);
  const Caster caster(places, places.size(), slope.indices);
  const ShadowPlan::Cell cell{{16, 0, 16, 16}, glm::dmat4(1), glm::dmat4(1)};
  std::vector<float> depths(512, 1);
  std::vector<glm::vec3> left;
  caster.cast(cell, GL_BACK, depths, 32, left);  // its back is seen
  EXPECT_EQ(depths[24], 1);
  caster.cast(cell, GL_FRONT, depths, 32, left);
  EXPECT_TRUE(left.empty());
  for (int i = 0; i < 512; ++i)
    ASSERT_NEAR(depths[i], i % 32 < 16 ? 1 : 0.25 + (i % 16 + 0.5) / 32, 1e-3) << i;

  // Large, crossing the near plane, at NaN, and out of sight.
  const std::vector<glm::vec3> awkward{{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}, {0, 0, -2},
                                       {NAN, 0, 0}, {2, 0, 0},  {2, 1, 0}, {1e30, 0, 0}};
  Caster(awkward, 8, std::array<uint32_t, 12>{0, 1, 2, 0, 1, 3, 0, 1, 4, 5, 6, 7})
      .cast(cell, GL_NONE, depths, 32, left);
  EXPECT_EQ(left.size(), 9);
}

TEST(World, KeysThatDoNotFitTheirTimesAreRefused) {
  using models::Channel;
  EXPECT_THROW(Channel(0, Channel::Path::kScale, Channel::Curve::kCubic, floatRows({0, 1}, 1),
                       floatRows({1, 1, 1, 2, 2, 2}, 3)),
               models::Unreadable);
}

}  // namespace
}  // namespace afield::world
