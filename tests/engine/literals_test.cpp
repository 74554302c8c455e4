#include "core/literals.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "cl/live_arguments.h"
#include "core/conditions.h"
#include "core/live_numbers.h"
#include "mutation.h"

namespace afield {
namespace {

Expanded expandedFrom(const std::string& text) {
  return Expanded(Source::text(text));
}

std::string outlineOf(const std::string& text) {
  return Literals(expandedFrom(text)).outline();
}

/// Each literal's value, with a "!" after one that is constant.
std::string listed(const std::string& text) {
  const Literals literals(expandedFrom(text));
  std::string list;
  for (const Literal& literal : literals.all())
    list +=
        fmt::format("{}{}{}", list.empty() ? "" : " ", literal.value, literal.constant ? "!" : "");
  return list;
}

TEST(Literals, AreTheDecimalFractionsWithTheirSigns) {
  EXPECT_EQ(listed("f(1., .5, 2e1, 1.5E-1f, 3.0lf, 7, 0x1E, 0x1.8p1, 1.0h, 1e999, v.x1, \"2.5\")"),
            fmt::format("1 0.5 20 {} 3", double{0.15F}));
  EXPECT_EQ(listed("a - 0.5; a - -1.5; i-- - 2.5; i--+3.5; i+++4.5; // 9.5"),
            "-0.5 1.5 -2.5 3.5 4.5");
}

TEST(Literals, AnOutlineIgnoresValuesSignsAndAnnotationsAndNothingElse) {
  const std::vector<std::vector<std::string>> groups = {
      {"x = 0.5;", "x = -12.25;", "x =-1e-3;", "x = +.5;"},
      {"x = 0.5f;", "x = -1.F;"},
      {"x = 1;"},
      {"x = 2;"},
      {"x = a - 0.5;", "x = a - -0.1;", "x = a + 3.;", "x = a -0.5;"},
      {"x = a 0.5;"},
      {"x = a * 0.5;", "x = a * -0.5;"},
      {"x = a--0.5;"},
      {"return 0.5;", "return -0.5;"},
      {"#define K 0.5", "#define K -0.25"},
      {"float a; // = 0.5 [0, 1]", "float a; // = 3"},
      {"float a; // any local size"},
      {"#pragma once\nx = 0.5;", "#pragma once\nx = 0.75;"},
  };
  std::set<std::string> outlines;
  for (const auto& group : groups) {
    for (const std::string& text : group) EXPECT_EQ(outlineOf(text), outlineOf(group[0])) << text;
    EXPECT_TRUE(outlines.insert(outlineOf(group[0])).second) << group[0];
  }
}

TEST(Literals, ThoseThatMustBeConstantAreKnown) {
  EXPECT_EQ(listed("const float a = 1.5; float b = 2.5; uniform float c = 3.5;"), "1.5 2.5 3.5!");
  EXPECT_EQ(listed("constant float t[] = {1.5, {2.5}}; float f(const float x) { return 3.5; }"),
            "1.5! 2.5! 3.5");
  EXPECT_EQ(listed("void f() { const float a = 1.5; __constant float b = 2.5; g(3.5); }"),
            "1.5 2.5! 3.5");
  EXPECT_EQ(
      listed("#define A 1.5\n#define B A\n#define C 2.5\nconstant float b = B;\n#if 3.5\n#endif"),
      "1.5! 2.5 3.5!");
  EXPECT_EQ(listed("#define F 1.5##f"), "1.5!");
}

TEST(Literals, ALocalConstantThatIsLiveBecomesAVariable) {
  const Literals literals(expandedFrom("void f() {\nconst vec2 a = vec2(1.5, -2.5);\n}"));
  EXPECT_EQ(literals.with({{0, "p"}, {1, "q"}}), "void f() {\n vec2 a = vec2( p ,  q );\n}\n");
}

TEST(Literals, SoDoesEachConstantThatIsMadeFromIt) {
  const std::string rest =
      "#define B b\n{0} float c = B;\nconst int n = 2;\n"
      "void f(const float v[n]) {{ {0} float d = c; }}\n";
  const Literals literals(
      expandedFrom("const float a = 1.5, b = 2.5;\n" + fmt::format(fmt::runtime(rest), "const")));
  EXPECT_EQ(literals.with({{1, "p"}}),
            " float a = 1.5, b =  p ;\n" + fmt::format(fmt::runtime(rest), ""));
}

/// A sum of products of whole numbers that are written with a point, and with signs at random.
std::string randomSum(std::mt19937& random, int depth) {
  std::string text;
  for (int term = 0; term < 3; ++term) {
    if (term > 0) text += std::array{" + ", " - ", " * ", "-", "*"}.at(random() % 5);
    text += std::array{"", "", " -", " +", " - -"}.at(random() % 5);
    text += depth > 0 && random() % 3 == 0 ? "(" + randomSum(random, depth - 1) + ")"
                                           : fmt::format("{}.", random() % 4);
  }
  return text;
}

TEST(Literals, WithItsValuesForTheNamesATextMeansTheSame) {
  std::mt19937 random(1);
  for (int turn = 0; turn < 300; ++turn) {
    std::string sum = "(" + randomSum(random, 2) + ")";
    const Literals literals(expandedFrom(sum));
    std::map<size_t, std::string> values;
    for (size_t i = 0; i < literals.all().size(); ++i) {
      if (random() % 3 != 0)
        values[i] = fmt::format("({})", static_cast<int>(literals.all()[i].value));
    }
    std::string equation = sum + " == " + literals.with(values);
    std::erase(equation, '.');
    EXPECT_TRUE(conditionHolds(equation, {})) << equation;
  }
}

TEST(Literals, AnyTextKeepsItsLines) {
  Mutator mutator({"#define K(x) -0.5f * \\\n x\nfloat f(void);\nfloat f(void) { return K(1.); }\n"
                   "kernel void k(global float* a) { const float b = 2e1; a[0] = f() - -b; }",
                   "#pragma once\n/* 1.5 */ constant float t[] = {.5, 1.5}; // = 2.5\n"},
                  2);
  for (int turn = 0; turn < 500; ++turn) {
    std::string text = mutator.mutated();
    std::erase(text, '\0');
    const Expanded source = expandedFrom(text);
    const Literals literals(source);
    std::map<size_t, std::string> names;
    for (size_t i = 0; i < literals.all().size(); ++i) names[i] = "_afLive0";
    const std::string live = literals.with(names);
    EXPECT_EQ(std::ranges::count(live, '\n'), std::ssize(source.lines())) << text;
    const std::string passed =
        cl::withLiveArguments(live, {{"_afLive0", 0, Literal::Suffix::Float}}, true);
    EXPECT_EQ(std::ranges::count(passed, ';'), std::ranges::count(live, ';')) << text;
  }
}

TEST(LiveArguments, GoOnlyToTheFunctionsThatNeedThem) {
  const std::string text = cl::withLiveArguments(
      "#define K _afLive0\nfloat a(void);\nfloat a(void) { return K; }\nfloat b(int i) { return i; "
      "}\nkernel __attribute__((x(1, 1))) void k(int i, int j) { a(); b(i); }",
      {{"_afLive0", 0.5, Literal::Suffix::Float}}, true);
  for (const char* part :
       {"#define a() a(_afLive0)\n", "#define k(_af0, _af1) k(_af0, _af1, _afLive0)\n",
        "a AFIELD_NO_CALL (float _afLive0);", "a AFIELD_NO_CALL (float _afLive0) {",
        "float b(int i)", "(int i, int j, float _afLive0)"})
    EXPECT_NE(text.find(part), std::string::npos) << part << "\n" << text;
}

/// Its compiler gives back the text, and refuses a variable between square brackets.
class LiveNumbersTest : public testing::Test {
 protected:
  LiveNumbersTest() {
    LiveNumbers::setMode(LiveNumbers::Mode::On);
    LiveNumbers::setRest(1e9);
  }
  ~LiveNumbersTest() override {
    LiveNumbers::setMode(LiveNumbers::Mode::Off);
    builds::shutDown();
  }

  /// The program, and then its numbers.
  std::string build(const std::string& text) {
    const auto makerOf = [this](const std::string& given) -> builds::Make {
      return [this, given] {
        ++compiles_;
        if (given.find("[ _afLive") != std::string::npos) throw Error("not constant");
        return std::make_shared<std::string>(given.substr(0, given.find('\n')));
      };
    };
    const Expanded source = expandedFrom(text);
    const builds::JobPtr job = LiveNumbers::start(
        {builds::Lane::Cl, text, makerOf(text), {&source}, "", [&](const auto& texts, const auto&) {
           return makerOf(texts[0]);
         }});
    std::string program = *std::static_pointer_cast<std::string>(builds::wait(job));
    live_ = LiveNumbers::of(job);
    for (size_t i = 0; live_ && i < live_->numbers().size(); ++i)
      program += fmt::format("|{}", live_->numbers()[i].value);
    return program;
  }

  int compiles_ = 0;
  std::shared_ptr<LiveNumbers> live_;
};

TEST_F(LiveNumbersTest, OnlyANumbersFirstChangeBuilds) {
  EXPECT_EQ(build("f(1.5,2.5)"), "f(1.5,2.5)");
  EXPECT_EQ(build("f(1.75,2.5)"), "f( _afLive0 ,2.5)|1.75");
  EXPECT_EQ(build("f(-10.,2.5)"), "f( _afLive0 ,2.5)|-10");
  EXPECT_EQ(compiles_, 2);
  EXPECT_EQ(build("f(-10.,3.5)"), "f( _afLive0 , _afLive1 )|-10|3.5");
  EXPECT_EQ(build("f(0.5,0.25)"), "f( _afLive0 , _afLive1 )|0.5|0.25");
  EXPECT_EQ(compiles_, 3);
}

TEST_F(LiveNumbersTest, ThePlainTextIsBuiltOnlyAfterARest) {
  build("f(1.5)");
  build("f(2.5)");
  EXPECT_EQ(live_->plain(), nullptr);
  EXPECT_EQ(builds::find("f(2.5)"), nullptr);
  LiveNumbers::setRest(0);
  live_->plain();
  builds::wait(builds::find("f(2.5)"));
  EXPECT_EQ(*std::static_pointer_cast<std::string>(live_->plain()), "f(2.5)");
  EXPECT_EQ(build("f(3.5)"), "f( _afLive0 )|3.5");
  EXPECT_EQ(compiles_, 3);
}

TEST_F(LiveNumbersTest, TheProgramsOfTextsThatWereLeftLongAgoAreLetGo) {
  build("f(1.5)");
  build("f(2.5)");
  const std::weak_ptr<LiveNumbers> first = live_;
  for (int edit = 0; edit < 40; ++edit) {
    build(fmt::format("f{}(1.5)", edit));
    build(fmt::format("f{}(2.5)", edit));
  }
  EXPECT_TRUE(first.expired());
  const int before = compiles_;
  EXPECT_EQ(build("f20(3.5)"), "f20( _afLive0 )|3.5");
  EXPECT_EQ(compiles_, before);
}

TEST_F(LiveNumbersTest, WhatTheCompilerRefusesIsBuiltPlainAndNotAskedAgain) {
  build("a[1.5]=2.5");
  build("a[1.5]=3.5");
  EXPECT_EQ(build("a[4.5]=3.5"), "a[4.5]=3.5");
  EXPECT_EQ(compiles_, 4);
  EXPECT_EQ(build("a[5.5]=3.5"), "a[5.5]=3.5");
  EXPECT_EQ(compiles_, 5);
  EXPECT_EQ(build("a[5.5]=6.5"), "a[5.5]= _afLive0 |6.5");
}

}  // namespace
}  // namespace afield
