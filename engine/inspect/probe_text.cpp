#include "inspect/probe_text.h"

#include <set>

#include "core/files.h"
#include "core/rewriter.h"
#include "gl/glsl_scan.h"

namespace afield::inspect {
namespace {

using Names = std::set<std::string_view>;

/// Adds the tap after any other edit, so that it comes last where two meet.
ProbeText finishTap(const Outline& at, const Tap& tap, Rewriter& rewriter) {
  for (const auto& [token, after, text] : tap.insertions) {
    if (token >= at.size()) throw Error("a bracket is never closed", tap.where);
    // Spaced, since "return(a)" must not become one name.
    after ? rewriter.insertAfter(at[token], text) : rewriter.insertBefore(at[token], " " + text);
  }
  std::vector<Location> places;
  for (const Expanded::Line& line : at.source().lines()) places.push_back(line.where);
  return {Expanded::withoutIncludes(Source::text(rewriter.result(), std::move(places))),
          tap.expression};
}

/// Before GLSL 4.20 a constant's value cannot come from a call. Later whole numbers stay constant,
/// since they may be the lengths of arrays.
void freeConstants(const Outline& at, const Tap& tap, Rewriter& rewriter) {
  size_t own = tap.first;
  while (at[at.openerAround(own)].isAnyOf({"(", "["})) own = at.openerAround(own);
  own = at.statementStart(own);
  if (at[own] != "const" || own < tap.function->body || at.declares(tap.first)) return;
  for (size_t i = own; i < tap.function->end; ++i) {
    if (at[i] == "const" && (i == own || !at[i + 1].isAnyOf({"int", "uint"})))
      rewriter.replace(at[i], "");
  }
}

/// Those that lead to a function: `called` must be given the buffer, and `macros` only expand to
/// it.
struct Callers {
  Names called;
  Names macros;

  bool has(const Token& token) const {
    return called.contains(token.text) || macros.contains(token.text);
  }
};

Callers callersOf(const Outline& at, std::string_view function) {
  Callers found{{function}};
  for (bool grew = true; grew;) {
    grew = false;
    for (const Outline::Function& each : at.functions()) {
      if (found.has(at[each.name])) continue;
      for (size_t i = each.body; i < each.end; ++i) {
        const bool leads =
            found.macros.contains(at[i].text) || (found.has(at[i]) && at[i + 1] == "(");
        if (leads) grew |= found.called.insert(at[each.name].text).second;
      }
    }
    for (const auto& [name, body] : at.macros()) {
      if (found.has(name) || std::ranges::none_of(body, [&](auto& it) { return found.has(it); }))
        continue;
      // One such as "#define FIELD sphere" is called as the function is.
      (found.called.contains(body.back().text) ? found.called : found.macros).insert(name.text);
      grew = true;
    }
  }
  return found;
}

void passBuffer(const Outline& at, const Names& called, Rewriter& rewriter) {
  std::set<size_t> heads;
  for (const Outline::Function& function : at.functions()) heads.insert(function.open);
  const auto pass = [&](const Token& open, const Token& next, std::string_view words) {
    rewriter.insertAfter(open, std::string(words) + (next == ")" ? "" : ", "));
  };
  for (size_t i = 1; i < at.size(); ++i) {
    if (at[i] != "(" || !called.contains(at[i - 1].text)) continue;
    const bool takesNothing = heads.contains(i) && at[i + 1] == "void" && at[i + 2] == ")";
    if (takesNothing) rewriter.replace(at[i + 1], "");
    pass(at[i], at[i + (takesNothing ? 2 : 1)],
         heads.contains(i) ? "global long* _afTap" : "_afTap");
  }
  for (const auto& [name, body] : at.macros()) {
    for (size_t i = 1; i + 1 < body.size(); ++i) {
      if (body[i] == "(" && called.contains(body[i - 1].text)) pass(body[i], body[i + 1], "_afTap");
    }
  }
}

/// The probe runs between the show's frames, so work-items whose values are not wanted leave at
/// once, unless the others may count on them.
bool skipUnseen(const Outline& at, std::string_view kernel, Rewriter& rewriter) {
  for (const char* word : {"barrier", "atomic_", "atom_", "work_group_", "sub_group_"}) {
    if (at.text().find(word) != std::string::npos) return false;
  }
  for (const Outline::Function& function : at.functions()) {
    if (function.body != 0 && at[function.name] == kernel)
      rewriter.insertAfter(at[function.body], "if (!_afProbeCell(_afTap)) return;");
  }
  return true;
}

}  // namespace

ProbeText probingShader(const Expanded& fragment, const Selection& selection) {
  const Outline at(fragment);
  const Tap tap = tapAt(at, selection, "_afProbe(");
  Rewriter rewriter(at.text());
  freeConstants(at, tap, rewriter);
  for (const Outline::Function& function : at.functions()) {
    if (at[function.name] != "main") continue;
    rewriter.replace(at[function.name], "_afProbed");
    for (size_t i = function.body; i < function.end; ++i) {
      if (at[i] == "discard") rewriter.replace(at[i], "return");
    }
  }
  ProbeText made = finishTap(at, tap, rewriter);
  Expanded& source = made.source;
  source.insert(gl::pastHeader(source), files::read(files::shipped("shaders/probe/before.glsl")));
  source.insert(source.lines().size(), files::read(files::shipped("shaders/probe/after.glsl")));
  return made;
}

std::optional<ProbeText> probingKernel(const Expanded& source, std::string_view kernel,
                                       const Selection& selection) {
  const Outline at(source);
  const Tap tap = tapAt(at, selection, "_afProbe(_afTap, ");
  const Callers callers = callersOf(at, at[tap.function->name].text);
  if (!callers.called.contains(kernel)) return {};
  Rewriter rewriter(at.text());
  passBuffer(at, callers.called, rewriter);
  const bool skips = skipUnseen(at, kernel, rewriter);
  for (size_t i = 0; i < at.size(); ++i) {
    if (at[i] == "printf" && at.functionAround(i) != nullptr)
      rewriter.replace(at[i], "0 && printf");
  }
  ProbeText made = finishTap(at, tap, rewriter);
  made.skipsUnseen = skips;
  made.source.insert(0, files::read(files::shipped("kernels/engine/tap.cl")));
  return made;
}

}  // namespace afield::inspect
