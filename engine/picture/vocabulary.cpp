#include "picture/vocabulary.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/files.h"
#include "core/reload.h"
#include "picture/chain_program.h"

namespace afield::picture {
namespace {

using Words = std::map<std::string, WordPtr, std::less<>>;

/// The words that one run has asked for.
class RunWords final : public Reloadable {
 public:
  static RunWords& current() {
    static auto& all = *new std::map<const Run*, RunWords>;
    const auto [found, isNew] = all.try_emplace(Run::current().get());
    if (isNew) Run::current()->onRetire([run = found->first] { all.erase(run); });
    return found->second;
  }

  WordPtr find(std::string_view name) {
    noteUse();
    const auto found = words_.find(name);
    // Nothing tells a script that a file has come, so it looks again for what it did not find.
    if (found != words_.end() && found->second) return found->second;
    return words_[std::string(name)] = read(std::string(name));
  }

 private:
  WordPtr read(const std::string& name) {
    const std::string path = files::resolve("pictures/" + name + ".glsl");
    watch({path});
    if (!files::exists(path)) return shippedWord(name);
    WordPtr word = Word::read(path);
    watch(word->source.files());
    return word;
  }

  void watch(const std::vector<std::string>& paths) {
    paths_.insert(paths.begin(), paths.end());
    follow({paths_.begin(), paths_.end()});
  }

  /// The words are compiled alone first, so that a broken one never reaches a chain. Other numbers
  /// alone need no such trial.
  builds::JobPtr beginRebuild() override {
    next_.clear();
    ChainText text;
    bool onlyNumbers = true;
    for (const auto& [name, old] : words_) {
      const WordPtr& word = next_[name] = read(name);
      if (word) text.addWord(word);
      onlyNumbers &= word == old || (word && old && word->outline == old->outline);
    }
    trial_ = nullptr;
    if (onlyNumbers) return builds::done();
    text.add("vec4 _afChain(vec2 uv) { return vec4(0); }\n");
    trial_ = ChainProgram::of(text);
    return trial_->job();
  }

  void finishRebuild(const builds::JobPtr& /*job*/) override {
    if (trial_) trial_->get(/*wait=*/true);
    words_ = std::move(next_);
  }

  Words words_;
  Words next_;
  std::set<std::string> paths_;
  std::shared_ptr<ChainProgram> trial_;
};

}  // namespace

std::vector<Word> shippedOutlines() {
  std::vector<Word> outlines;
  for (const auto& file : std::filesystem::directory_iterator(files::shipped("shaders/pictures"))) {
    if (file.path().extension() == ".glsl" && !file.path().filename().string().starts_with('_'))
      outlines.push_back(Word::outlineOf(file.path().string()));
  }
  std::ranges::sort(outlines, {}, &Word::name);
  return outlines;
}

WordPtr shippedWord(const std::string& name) {
  static auto& words = *new Words;
  if (const auto found = words.find(name); found != words.end()) return found->second;
  const std::string path = files::shipped("shaders/pictures/" + name + ".glsl");
  return files::exists(path) ? words[name] = Word::read(path) : nullptr;
}

WordPtr findWord(std::string_view name) {
  return RunWords::current().find(name);
}

}  // namespace afield::picture
