// Finds where a name in a GLSL or OpenCL text is declared, with the comments that explain it, for
// the editor's hover. It looks through the text's includes too.
#pragma once

#include <optional>
#include <string>

#include "inspect/outline.h"

namespace afield::inspect {

struct Definition {
  std::string declaration;  ///< a line for each overload
  std::string comment;      ///< the one above it, and the one at the end of its line
  Location where;
};

/// What `name` means on a line of the user's. A member is one that follows a "." or a "->". The
/// library's declarations are spelt as `language` would have them.
std::optional<Definition> findDefinition(const Expanded& source, std::string_view name,
                                         const Location& from, bool isMember, Language language);

/// The comment that opens the file which `#include "name"` means in the file `from`.
std::optional<Definition> describeInclude(const std::string& name, const std::string& from);

}  // namespace afield::inspect
