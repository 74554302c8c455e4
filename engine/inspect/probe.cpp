// The choice of a program. shader_probe.cpp and kernel_probe.cpp run each kind.
#include "inspect/probe.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "core/hash.h"
#include "picture/step.h"

namespace afield::inspect {

std::string Probe::keyOf(const Selection& selection, std::string_view built) {
  const auto& [file, text, line, column, endLine, endColumn] = selection;
  return digest({file, text, fmt::format("{} {} {} {}", line, column, endLine, endColumn), built});
}

Reading Probe::readInBands(const Grid& grid, int visit,
                           const std::function<Reading(const Grid&)>& read) {
  constexpr int kBandRows = 2;
  constexpr std::chrono::milliseconds kTurn(3);
  const auto end = std::chrono::steady_clock::now() + kTurn;
  if (!variant_.partial || variant_.partial->grid != grid || variant_.visit != visit) {
    variant_.partial = Reading(grid);
    variant_.rows = 0;
    variant_.visit = visit;
  }
  Reading& whole = variant_.partial.value();
  while (variant_.rows < grid.rows) {
    Grid band = grid;
    band.y += variant_.rows * grid.stride;
    band.rows = std::clamp(kBandRows / grid.stride, 1, grid.rows - variant_.rows);
    const Reading part = read(band);
    std::ranges::copy(part.cells, &whole.cells[Reading::kCell * grid.columns * variant_.rows]);
    if (!part.type.empty()) {
      whole.type = part.type;
      whole.width = part.width;
    }
    variant_.rows += band.rows;
    if (variant_.rows < grid.rows && std::chrono::steady_clock::now() > end)
      throw builds::Pending();
  }
  Reading finished = std::move(whole);
  variant_.partial.reset();
  return finished;
}

std::optional<Reading> Probe::read(const Selection& selection, const Sight& sight) {
  const picture::LookingOn lookingOn;
  std::string obstacle;
  try {
    for (Reloadable* item : Reloadable::all()) {
      if (!item->maker()->active()) continue;
      if (auto* shader = dynamic_cast<scene::Shader*>(item)) {
        const auto& [vertex, geometry, fragment] = shader->text();
        if (selection.touches(fragment)) {
          if (shader->lastDraw.size.width > 0) return readShader(*shader, selection, sight);
          obstacle = "this shader has not been drawn, or only in a world";
        } else if (selection.touches(vertex) || selection.touches(geometry)) {
          obstacle =
              "the probe shows a shader's fragment stage: pass the value on, and probe it there";
        }
      } else if (auto* kernel = dynamic_cast<cl::Kernel*>(item);
                 kernel != nullptr && selection.touches(kernel->entry().build().source())) {
        const bool launched = kernel->entry().plan.device != nullptr;
        if (auto reading = launched ? readKernel(*kernel, selection, sight) : std::nullopt)
          return reading;
        obstacle = "no kernel that has been launched comes to this line";
      }
    }
  } catch (const BuildError& error) {
    const bool ofType = error.message().find("_afProbe") != std::string::npos;
    throw Error(ofType ? fmt::format("{:.80} is none of what the probe shows: a number, a bool, or "
                                     "a vector of up to four",
                                     variant_.expression)
                       : fmt::format("{:.80} cannot be probed where it stands: {}",
                                     variant_.expression, error.message()),
                {selection.file, selection.line});
  }
  if (!obstacle.empty()) throw Error(obstacle, {selection.file, selection.line});
  return {};
}

}  // namespace afield::inspect
