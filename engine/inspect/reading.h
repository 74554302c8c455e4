// What the probe finds: an expression's numbers at a grid of pixels. The whole picture is computed,
// so that each is exact, but only those that the editor has room for come back to the host.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "picture/picture.h"

namespace afield::inspect {

/// The pixel in column i and row j is (x + i * stride, y + j * stride), from the bottom left.
struct Grid {
  picture::Size whole;
  int x = 0;
  int y = 0;
  int stride = 1;
  int columns = 0;
  int rows = 0;

  bool operator==(const Grid&) const = default;
  size_t count() const { return size_t{1} * columns * rows; }
};

/// What the editor asks to see.
struct Sight {
  static constexpr int kLargestSide = 1024;

  picture::Size room{480, 270};               ///< the most columns and rows
  std::optional<std::pair<int, int>> centre;  ///< a pixel, to have every one round it
  int visit = 0;  ///< which time that a pixel reaches the expression, from 1; 0 is the last

  Grid gridOver(picture::Size whole) const;
};

struct Reading {
  /// Four numbers, of which the type uses `width`, and how often the pixel reached the expression.
  static constexpr size_t kCell = 5;

  explicit Reading(const Grid& grid) : grid(grid), cells(kCell * grid.count()) {}

  Grid grid;
  std::vector<double> cells;  ///< row by row, from the bottom
  std::string expression;
  std::string type;  ///< such as "vec3", or empty if no pixel reached the expression
  int width = 1;
};

/// Four floats for each pixel of the grid.
std::vector<float> pick(gl::Texture& texture, const Grid& grid);

/// The picture as it was last drawn, with straight alpha. Throws Error, or builds::Pending.
Reading probePicture(picture::Picture& picture, const Sight& sight);

/// The size at which a progressive picture is probed. One sample at the canvas's may take seconds.
picture::Size draftSize();

}  // namespace afield::inspect
