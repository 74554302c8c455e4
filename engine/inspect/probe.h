// The probe for GLSL and OpenCL: it finds the live shader or kernel that a selection lies in,
// builds a variant that reports the expression, and runs that with the same inputs. Nothing that
// the original writes to is touched.
#pragma once

#include <functional>

#include "cl/kernel.h"
#include "inspect/probe_text.h"
#include "inspect/reading.h"
#include "scene/shader.h"

namespace afield::inspect {

class Probe {
 public:
  /// Nothing if no live shader or kernel has those lines. Throws Error, or builds::Pending while
  /// the variant is being built, or a progressive picture is partly read: ask the same probe again.
  std::optional<Reading> read(const Selection& selection, const Sight& sight);

 private:
  struct Variant {
    std::string key;  ///< of the text, the selection and the options that it was made from
    std::string expression;
    builds::JobPtr job;
    std::vector<gl::Stage> stages;
    std::optional<cl::Build> build;
    bool skipsUnseen = false;
    std::optional<Reading> partial;  ///< whose first `rows` have been read, for `visit`
    int rows = 0;
    int visit = 0;
  };

  Reading readShader(scene::Shader& shader, const Selection& selection, const Sight& sight);
  /// Nothing if the kernel never comes to the selection.
  std::optional<Reading> readKernel(cl::Kernel& kernel, const Selection& selection,
                                    const Sight& sight);
  /// Reads a few more rows of a picture that is too slow to draw between two frames. Throws
  /// builds::Pending until it has them all.
  Reading readInBands(const Grid& grid, int visit, const std::function<Reading(const Grid&)>& read);
  static std::string keyOf(const Selection& selection, std::string_view built);

  Variant variant_;
};

}  // namespace afield::inspect
