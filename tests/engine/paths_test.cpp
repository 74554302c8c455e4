#include <gtest/gtest.h>

#include <glm/geometric.hpp>
#include <random>

#include "core/error.h"
#include "paths/areas.h"
#include "paths/directions.h"
#include "paths/gradient.h"
#include "paths/measure.h"
#include "paths/svg.h"
#include "scene/pen.h"

namespace afield::paths {
namespace {

int windingAt(const Contours& polygons, Point at) {
  int winding = 0;
  for (const Contour& contour : polygons.all) {
    const std::span<const Point> points = polygons.of(contour);
    for (size_t i = 0; i < points.size(); ++i) {
      const Point from = points[i] - at;
      const Point to = points[(i + 1) % points.size()] - at;
      const bool left = from.x * to.y > from.y * to.x;
      if ((from.y <= 0) != (to.y <= 0) && left == (to.y > 0)) winding += left ? 1 : -1;
    }
  }
  return winding;
}

double distanceTo(const Contours& lines, Point at) {
  double least = HUGE_VAL;
  for (const Contour& contour : lines.all) {
    const std::span<const Point> points = lines.of(contour);
    for (size_t i = 1; i < points.size() + static_cast<size_t>(contour.closed); ++i) {
      const glm::dvec2 along(points[i % points.size()] - points[i - 1]);
      const glm::dvec2 offset(at - points[i - 1]);
      const double t = glm::dot(offset, along) / std::max(glm::dot(along, along), 1e-30);
      least = std::min(least, glm::length(offset - std::clamp(t, 0.0, 1.0) * along));
    }
  }
  return least;
}

// On a coarse grid, so that points repeat and lines turn right back.
TEST(Paths, ARoundStrokeAndAnOffsetAreAllThatLiesWithinReach) {
  std::mt19937 random(17);
  const auto upTo = [&](unsigned most) { return static_cast<double>(random() % (most + 1)); };
  for (int trial = 0; trial < 60; ++trial) {
    const double reach = 0.2 + upTo(20) / 10;
    Contours centre;
    centre.begin(trial % 2 == 1);
    for (int i = 0; i < 2 + trial % 5; ++i) centre.add({upTo(4), upTo(4), reach});
    Contours outline;
    stroke(centre, {}, 0.002, 1.5, outline);
    const Contours grown = offset({pathOf(centre)}, reach, {});
    for (int i = 0; i < 50; ++i) {
      const Point at(upTo(800) / 100 - 2.003, upTo(800) / 100 - 2.001, 0);
      const double distance = distanceTo(centre, at);
      if (std::abs(distance - reach) < 0.01) continue;
      ASSERT_EQ(std::min(windingAt(outline, at), 1), distance < reach ? 1 : 0) << trial;
      if (centre.all[0].closed) continue;
      ASSERT_EQ(windingAt(grown, at), distance < reach ? 1 : 0) << trial;
    }
  }
}

TEST(Paths, ADashGoesOnRoundWhereAClosedContourStarts) {
  const Contours square{{{0, 0, 0}, {4, 0, 0}, {4, 4, 0}, {0, 4, 0}}, {{0, 4, true}}};
  Contours dashes;
  cutDashes(square, std::array{2.0}, 1, dashes);
  EXPECT_EQ(dashes.all.size(), 4);
  EXPECT_NEAR(Measure(pathOf(dashes)).length(), 8, 1e-9);
}

TEST(Paths, SvgsShortFormsAreItsLongOnes) {
  const auto brief =
      readSvgPath("m1,1 2-.5.5.5h+007v1.e1q1 1 2 0t2 0s1 1 2 0Zl1e-999 1a0 1 0 011 1");
  const auto full = readSvgPath(
      "M1 1 L3 0.5 L3.5 1 L10.5 1 L10.5 11 Q11.5 12 12.5 11 Q13.5 10 14.5 11 "
      "C14.5 11 15.5 12 16.5 11 Z M1 1 L1 2 L2 3");
  ASSERT_EQ(brief.size(), full.size());
  for (size_t i = 0; i < full.size(); ++i)
    EXPECT_TRUE(brief[i].verb == full[i].verb && brief[i].at == full[i].at) << i;
  for (const char* broken :
       {"1 1", "M1", "M0 0Z1 1", "M0 0A1 1 0 2 0 1 1", "M0 0L-inf 0", "M0 0L."})
    EXPECT_THROW(readSvgPath(broken), ArgumentError) << broken;
  EXPECT_EQ(readSvgNumbers(" 1-2,\n.5e1 "), (std::vector{1.0, -2.0, 5.0}));
  EXPECT_THROW(readSvgNumbers("1 2px"), ArgumentError);
}

TEST(Paths, AnSvgArcsFlagsChooseAmongFour) {
  const auto middleOf = [](const char* data) {
    const std::vector<PathPoint> path = readSvgPath(data);
    return Measure(path).at(path, 0.5).at;
  };
  const double lean = std::sqrt(0.5);
  for (const auto& [data, middle] : {std::pair("M0 0A1 1 0 0 0 1 1", Point(1 - lean, lean, 0)),
                                     {"M0 0A1 1 0 0 1 1 1", {lean, 1 - lean, 0}},
                                     {"M0 0A1 1 0 1 0 1 1", {-lean, 1 + lean, 0}},
                                     {"M0 0A1 1 0 1 1 1 1", {1 + lean, -lean, 0}},
                                     {"M0 0A2 1 90 0 1 6 0", {3, -6, 0}}}) {
    EXPECT_LT(glm::distance(middleOf(data), middle), 1e-3) << data;
  }
}

TEST(Paths, AGradientSpreadsPastItsEnds) {
  Gradient gradient;
  gradient.addStop(0, {0, 0, 0, 1});
  gradient.addStop(1, {1, 0, 0, 1});
  using enum Gradient::Spread;
  for (const auto& [spread, red] : {std::pair(Pad, 0.0), {Repeat, 0.75}, {Reflect, 0.25}}) {
    gradient.spread = spread;
    EXPECT_EQ(gradient.colorAt({-0.25, 9}).r, red);
  }
  gradient.end = gradient.start;
  EXPECT_EQ(gradient.colorAt({3, 4}).r, 1);
  gradient.radius = 25;
  std::array<uint8_t, 4> pixel{};
  gradient.paint({6, 0, 0, 8, 0, 0}, 1, pixel.data());
  EXPECT_EQ(pixel, (std::array<uint8_t, 4>{51, 0, 0, 255}));
}

TEST(Paths, StampsArePlacedBeforeTheirMatrix) {
  scene::Path square, line;
  scene::pen::rect(square, 0, 0, 1, 1);
  const std::array<scene::pen::Stamp, 2> stamps{{{&square, {0, 0}, 1}, {&square, {3, 0}, 2}}};
  scene::pen::stamp(line, stamps, {0, 1, -1, 0, 10, 0});
  EXPECT_EQ(line.measure().length(), 12);
  EXPECT_TRUE(line.hull().least == Point(8, 0, 0) && line.hull().most == Point(10, 5, 0));
}

TEST(Paths, DigitsInHebrewRunLeftToRight) {
  EXPECT_EQ(textLevels(U"\u05d0 12 \u05d1"), (std::vector{1, 1, 2, 2, 1, 1}));
}

}  // namespace
}  // namespace afield::paths
