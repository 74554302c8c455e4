#include <gtest/gtest.h>

#include "core/files.h"
#include "effects/kernel_step.h"
#include "effects/match.h"
#include "effects/shader_step.h"
#include "gl/context.h"
#include "params/feeds.h"

namespace afield::effects {
namespace {

double evaluated(const std::string& text) {
  return Expression(text, {}).evaluate([](const std::string& name) { return name.size() * 10.0; });
}

TEST(Shaders, BecomeAComputeProgramUnlessTheyNeedADraw) {
  const bool usual = std::exchange(gl::drawsSlowly(), true);
  const auto computes = [](const std::string& text) {
    return Shaders({Source::file(files::shipped("shaders/effects/cover.vert"))},
                   {Source::text("#version 330 compatibility\n" + text)})
               .computeProgram(true) != nullptr;
  };
  EXPECT_TRUE(
      computes("void f(out vec4 c) { c = gl_FragCoord; } void main() { f(gl_FragColor); }"));
  EXPECT_FALSE(computes("void main() { gl_FragColor = dFdx(gl_FragCoord); }"));
  EXPECT_FALSE(computes("out vec4 color; void main() { color = vec4(1); }"));
  EXPECT_FALSE(computes("float afieldTarget; void main() { gl_FragColor = vec4(1); }"));
  gl::drawsSlowly() = usual;
}

TEST(Expression, FollowsArithmetic) {
  EXPECT_EQ(evaluated("1 + 2 * 3 - 8 / 4 / 2"), 6);
  EXPECT_EQ(evaluated("-2 ** 2 + 2 ^ 3 ^ 2 % 10"), -2);
  EXPECT_EQ(evaluated("max(1.0, floor($WIDTH * .35), 3)"), 17);
  EXPECT_EQ(evaluated("min(($ab), ceil(pi))"), 4);
}

TEST(Expression, RefusesWhatItCannotRead) {
  for (const std::string& text : std::vector<std::string>{
           "", "1 +", "(1", "1 2", "WIDTH", "floor(1, 2)", "max(1)", "$", std::string(5000, '(')}) {
    try {
      evaluated(text);
      ADD_FAILURE() << text;
    } catch (const BuildError& error) {
      EXPECT_NE(error.message().find("cannot read the size"), std::string::npos);
    }
  }
}

TEST(EffectResults, AreWrittenAgainOnlyWhenFree) {
  Results<int> results;
  const auto take = [&](double frame, const std::set<const void*>& busy = {}) {
    auto& item = results.next(frame, busy, [](int) { return true; });
    if (!item) item = std::make_shared<int>();
    return item;
  };
  auto first = take(0);
  auto second = take(0);
  EXPECT_NE(first, second);
  EXPECT_EQ(take(1), first);
  EXPECT_EQ(take(2, {first.get()}), second);
  first = second = nullptr;
  for (int i = 0; i < 5; ++i) results.age();
  EXPECT_EQ(results.size(), 0U);
}

/// Adds `step` to a persistent buffer of half the width, then shows that with its size.
std::unique_ptr<Graph> counter() {
  auto graph = std::make_unique<Graph>();
  graph->values.addInput("step", params::Spec{.initial = params::Value(1.0)});
  graph->values.addFeed("pass", "pass");
  graph->addTarget("sum", {&gl::Format::named("rgba32f"), true, {"$WIDTH / 2", {}}, {"1", {}}});
  const auto shaders = std::make_shared<Shaders>(
      std::vector{Source::file(files::shipped("shaders/effects/cover.vert"))},
      std::vector{Source::text(R"(#version 330 compatibility
        uniform sampler2D sum;
        uniform float step;
        uniform int pass;
        void main() {
          float before = texelFetch(sum, ivec2(0), 0).x;
          gl_FragColor = pass == 0 ? vec4(before + step) : vec4(before, textureSize(sum, 0), 1);
        })")});
  for (const char* target : {"sum", ""}) {
    graph->addStep(
        std::make_unique<ShaderStep>(shaders, target, std::vector<Channel>{{"sum", "sum"}}));
  }
  graph->finish();
  return graph;
}

std::array<float, 4> firstPixel(const std::vector<Output>& outputs) {
  std::array<float, 4> pixel{};
  outputs.at(0).image->read(pixel.data(), GL_FLOAT, 4, {0, 0, 1, 1});
  return pixel;
}

TEST(EffectGraph, KeepsItsBuffersAndAssignmentsAcrossVersions) {
  const auto old = counter();
  old->publish("");
  old->run({.values = {{"step", Numbers{10}}}, .size = {8, 2}});
  old->values.assign("step", Numbers{2});
  EXPECT_EQ(firstPixel(old->run({.size = {6, 2}})), (std::array<float, 4>{12, 3, 1, 1}));

  const auto next = counter();
  next->publish("", old.get());
  EXPECT_EQ(firstPixel(next->run({.size = {6, 2}}))[0], 14);
  EXPECT_THROW(next->run({.values = {{"step", "fast"}}, .size = {6, 2}}), ArgumentError);
  next->reset();
  EXPECT_EQ(firstPixel(next->run({.size = {6, 2}}))[0], 2);
}

TEST(EffectGraph, RunsAKernelOnAShadersOutput) {
  const Source source = Source::text(R"(
    kernel void scale(read_only image2d_t from, global const float* by, write_only image2d_t to,
                      uint afield_length_by) {
      write_imagef(to, (int2)(0), read_imagef(from, (int2)(0)) * by[afield_length_by - 1]);
    })");
  Graph graph;
  graph.addStep(std::make_unique<KernelStep>(std::make_shared<Kernels>(std::vector{source}, ""),
                                             "scale", source, "scale"));
  graph.finish();
  const TexturePtr image = counter()->run({.size = {4, 1}}).at(0).image;
  const MemoryPtr by = cl::Memory::make(cl::Context::standard(), std::vector<float>{0, 3});
  EXPECT_EQ(
      firstPixel(graph.run({.images = {{"from", image}}, .arrays = {{"by", by}}, .size = {1, 1}})),
      (std::array<float, 4>{3, 6, 3, 3}));
  EXPECT_EQ(image.use_count(), 1);
  EXPECT_THROW(graph.run({.size = {1, 1}}), ArgumentError);
}

TEST(MatchLength, ResizesPadsAndRepeats) {
  using Ints = std::vector<int>;
  const MemoryPtr array = cl::Memory::make(cl::Context::standard(), Ints{1, 2});
  array->contents = {cl::Type::of(cl::Scalar::Int)};
  EXPECT_EQ(matchLength(array, 4, Match::Resize)->read<int>(), (Ints{1, 1, 2, 2}));
  EXPECT_EQ(matchLength(array, 3, Match::Pad)->read<int>(), (Ints{1, 2, 0}));
  EXPECT_EQ(matchLength(array, 5, Match::Repeat)->read<int>(), (Ints{1, 2, 1, 2, 1}));
}

}  // namespace
}  // namespace afield::effects
