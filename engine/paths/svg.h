// Reads the geometry in SVG's attributes: a path's data, and lists of numbers.
#pragma once

#include <string_view>

#include "paths/contours.h"

namespace afield::paths {

/// A `d`, in UTF-8. An arc becomes a curve for each quarter turn. Throws ArgumentError.
std::vector<PathPoint> readSvgPath(std::string_view data);

/// As `points`, a viewBox and a transform have them. Throws ArgumentError.
std::vector<double> readSvgNumbers(std::string_view text);

}  // namespace afield::paths
