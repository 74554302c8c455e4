#include "picture/chain_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>

#include "core/files.h"

namespace afield::picture {
namespace {

constexpr size_t kKeptPrograms = 256;

uint64_t chainBuilds = 0;

/// As generated text, so that no error is blamed on it.
void appendGenerated(Expanded& source, std::string_view text) {
  source.insert(source.lines().size(), text);
}

void replaceEverywhere(Expanded& source, const std::string& from, const std::string& to) {
  for (size_t index = 0; index < source.lines().size(); ++index) {
    size_t at = source.lines()[index].code.find(from);
    if (at == std::string::npos) continue;
    std::string text = source.lines()[index].text;
    for (; at != std::string::npos; at = text.find(from, at + to.size()))
      text.replace(at, from.size(), to);
    source.replace(index, std::move(text));
  }
}

const std::string& passFile(const char* name) {
  static auto& texts = *new std::map<std::string, std::string>;
  std::string& text = texts[name];
  if (text.empty()) text = Expanded(Source::file(files::shipped("shaders/pass/") + name)).text();
  return text;
}

}  // namespace

void ChainText::addWord(const WordPtr& word) {
  const auto same = [&](const WordPtr& other) { return other->function == word->function; };
  if (std::ranges::none_of(words_, same)) words_.push_back(word);
}

void ChainText::addExpression(const WordPtr& word) {
  expressions_.emplace_back(body_.size(), word);
}

std::string ChainText::key() const {
  std::string key = body_;
  for (const WordPtr& word : words_) key += word->function;
  for (const auto& [at, word] : expressions_) key += fmt::format("{} {}", at, word->function);
  return key;
}

Expanded ChainText::expanded() const {
  Expanded source;
  appendGenerated(source, passFile("chain.frag"));
  appendGenerated(source, fmt::format("layout(location = {}) uniform vec4 _afN[{}];",
                                      int{ChainProgram::Numbers}, std::max(numbers, 1)));
  for (int unit = 0; unit < textures; ++unit)
    appendGenerated(source, fmt::format("layout(binding = {0}) uniform sampler2D _afT{0};", unit));
  for (const WordPtr& word : words_) source.append(word->source);
  size_t done = 0;
  for (const auto& [at, word] : expressions_) {
    appendGenerated(source, std::string_view(body_).substr(done, at - done));
    source.append(word->source);
    done = at;
  }
  appendGenerated(source, std::string_view(body_).substr(done));
  // A prefix follows its word's numbers. With places for prefixes, those can be live.
  for (size_t place = 0; place < words_.size(); ++place) {
    const std::string& function = words_[place]->function;
    replaceEverywhere(source, function.substr(0, function.size() - words_[place]->name.size()),
                      fmt::format("_afW{}x", place));
  }
  return source;
}

std::shared_ptr<ChainProgram> ChainProgram::of(const ChainText& text,
                                               const std::function<gl::DrawState()>& likely) {
  // The most recently used first.
  static auto& kept = *new std::list<std::pair<std::string, std::shared_ptr<ChainProgram>>>;
  std::string key = text.key();
  // One that failed is made again, since the same mistake may now stand on another line.
  const auto found = std::ranges::find_if(
      kept, [&](const auto& entry) { return entry.first == key && !entry.second->failed_; });
  if (found != kept.end()) {
    kept.splice(kept.begin(), kept, found);
  } else {
    const auto warmup = likely && gl::buildsAreDeferred() ? gl::warmupFor(likely()) : nullptr;
    kept.emplace_front(std::move(key), std::make_shared<ChainProgram>(text, warmup));
    if (kept.size() > kKeptPrograms) kept.pop_back();
  }
  return kept.front().second;
}

uint64_t ChainProgram::buildCount() {
  return chainBuilds;
}

ChainProgram::ChainProgram(const ChainText& text, const gl::Program::Warmup& warmup)
    : stages_{{GL_VERTEX_SHADER, {}}, {GL_FRAGMENT_SHADER, text.expanded()}} {
  appendGenerated(stages_[0].source, passFile("chain.vert"));
  job_ = gl::Program::start(stages_, {}, warmup);
  ++chainBuilds;
}

const gl::Program& ChainProgram::get(bool wait) {
  if (program_) return *program_;
  try {
    program_ = gl::Program::finish(job_, stages_, wait);
  } catch (const BuildError&) {
    failed_ = true;
    throw;
  }
  stages_.clear();
  return *program_;
}

}  // namespace afield::picture
