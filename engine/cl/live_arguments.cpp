#include "cl/live_arguments.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "core/rewriter.h"

namespace afield::cl {
namespace {

/// The head of a function's definition or prototype, in tokens.
struct FunctionHead {
  size_t name, close;
  int parameters;
};

/// The functions of a text, and which functions and macros mention each name.
class CallGraph {
 public:
  explicit CallGraph(const Tokens& tokens) {
    std::string_view macro;
    for (size_t i = 0; i < tokens.size(); ++i) {
      const Token& token = tokens[i];
      if (token.startsDirective) macro = tokens[i + 1] == "define" ? tokens[i + 2].text : "";
      if (!token.inDirective) follow(tokens, i);
      const std::string_view user = token.inDirective ? macro : blocks_ > 0 ? function_ : "";
      if (token.isName() && !user.empty()) users_[token.text].insert(user);
    }
  }

  const std::vector<FunctionHead>& heads() const { return heads_; }

  std::set<std::string_view> usersOf(const LiveList& numbers) const {
    std::set<std::string_view> reached;
    std::vector<std::string_view> open;
    for (const LiveNumbers::Number& number : numbers) open.emplace_back(number.name);
    while (!open.empty()) {
      const auto found = users_.find(open.back());
      open.pop_back();
      if (found == users_.end()) continue;
      for (const std::string_view user : found->second) {
        if (reached.insert(user).second) open.push_back(user);
      }
    }
    return reached;
  }

 private:
  void follow(const Tokens& tokens, size_t i) {
    const Token& token = tokens[i];
    blocks_ = std::max(0, blocks_ + int{token == "{"} - int{token == "}"});
    if (blocks_ > 0) return;
    if (token == "(" && brackets_++ == 0) open_ = {i - 1, 0, 1};
    if (token == "," && brackets_ == 1) ++open_.parameters;
    if (token.isAnyOf({";", "}"})) function_ = {};
    if (token != ")" || brackets_ == 0 || --brackets_ > 0) return;
    const Token& name = tokens[open_.name];
    if (!name.isName() || name == "__attribute__") return;
    if (!tokens[i + 1].isAnyOf({"{", ";", "__attribute__"})) return;
    open_.close = i;
    if (i == open_.name + 2 || tokens.match(open_.name + 2, {"void", ")"})) open_.parameters = 0;
    heads_.push_back(open_);
    function_ = name.text;
  }

  std::vector<FunctionHead> heads_;
  std::map<std::string_view, std::set<std::string_view>> users_;
  FunctionHead open_{};
  std::string_view function_;
  int blocks_ = 0;
  int brackets_ = 0;
};

}  // namespace

std::string withLiveArguments(std::string_view text, const LiveList& numbers, bool doubles) {
  std::string parameters;
  std::string arguments;
  for (const LiveNumbers::Number& number : numbers) {
    const bool wide = doubles && number.suffix == Literal::Suffix::None;
    const char* comma = arguments.empty() ? "" : ", ";
    parameters += fmt::format("{}{} {}", comma, wide ? "double" : "float", number.name);
    arguments += comma + number.name;
  }

  // A macro of the function's own name adds the arguments, so that calls which other macros make
  // or paste together get them too. An empty macro before its bracket keeps the head from that.
  const Tokens tokens(text);
  const CallGraph graph(tokens);
  const std::set<std::string_view> needy = graph.usersOf(numbers);
  Rewriter rewriter(text);
  std::map<std::string_view, int> counts;
  for (const FunctionHead& head : graph.heads()) {
    if (!needy.contains(tokens[head.name].text)) continue;
    counts[tokens[head.name].text] = head.parameters;
    rewriter.insertAfter(tokens[head.name], " AFIELD_NO_CALL ");
    if (head.parameters == 0 && tokens[head.close - 1] == "void")
      rewriter.replace(tokens[head.close - 1], "");
    rewriter.insertBefore(tokens[head.close], (head.parameters > 0 ? ", " : "") + parameters);
  }
  std::string macros = "#define AFIELD_NO_CALL\n";
  for (const auto& [name, count] : counts) {
    std::string own;
    for (int i = 0; i < count; ++i) own += fmt::format("{}_af{}", i > 0 ? ", " : "", i);
    macros += fmt::format("#undef {0}\n#define {0}({1}) {0}({1}{2}{3})\n", name, own,
                          count > 0 ? ", " : "", arguments);
  }
  std::string result = macros + rewriter.result();
  if (std::ranges::count(numbers, Literal::Suffix::None, &LiveNumbers::Number::suffix) > 0)
    result += fmt::format("\ntypedef char _afSize[sizeof(1.0) == {} ? 1 : -1];\n", doubles ? 8 : 4);
  return result;
}

void hideLiveArguments(std::vector<Signature>& kernels) {
  for (Signature& kernel : kernels) {
    const auto first = std::ranges::find_if(kernel.arguments, [](const Argument& argument) {
      return argument.name.starts_with(LiveNumbers::kPrefix);
    });
    kernel.liveArguments.assign(first, kernel.arguments.end());
    kernel.arguments.erase(first, kernel.arguments.end());
  }
}

void setLiveArguments(cl_kernel kernel, const Signature& signature, const LiveList& numbers) {
  for (size_t i = 0; i < signature.liveArguments.size(); ++i) {
    const double wide = numbers.at(i).value;
    const auto narrow = static_cast<float>(wide);
    const size_t size = signature.liveArguments[i].type.size;
    check(clSetKernelArg(kernel, signature.arguments.size() + i, size,
                         size == sizeof(wide) ? static_cast<const void*>(&wide) : &narrow),
          "set a live number");
  }
}

}  // namespace afield::cl
