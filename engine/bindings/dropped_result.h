// Tells whether Python is about to throw a call's result away, so that it need not be made.
#pragma once

#include "bindings/bindings.h"

namespace afield::bindings {

/// Whether the running instruction is a call with this many arguments that is a statement by
/// itself. The count tells it from a call to something that is calling us, such as `map`. False for
/// any bytecode that it does not know.
bool resultIsDropped(Py_ssize_t arguments);

}  // namespace afield::bindings
