#include "bindings/dropped_result.h"

#include <string_view>

namespace afield::bindings {
namespace {

/// -1 if this Python has no such instruction.
int opcodeNamed(const char* name) {
  return py::module_::import("opcode").attr("opmap").attr("get")(name, -1).cast<int>();
}

/// How many arguments the call at byte `at` has, or -1 unless its result is dropped.
int argumentsOfStatement(PyCodeObject* code, int at) {
  static const int cache = opcodeNamed("CACHE");
  static const int precall = opcodeNamed("PRECALL");  // in 3.11 it may make the call itself
  static const int call = opcodeNamed("CALL");
  static const int popTop = opcodeNamed("POP_TOP");
  const auto bytes = py::reinterpret_steal<py::bytes>(PyCode_GetCode(code));
  if (!bytes) throw py::error_already_set();
  const auto text = static_cast<std::string_view>(bytes);
  const auto byte = [&](size_t i) { return i < text.size() ? static_cast<uint8_t>(text[i]) : -2; };
  auto i = static_cast<size_t>(at);
  while (byte(i) == precall || byte(i) == cache) i += 2;
  if (byte(i) != call) return -1;
  const int arguments = byte(i + 1);
  i += 2;
  while (byte(i) == cache) i += 2;
  return byte(i) == popTop ? arguments : -1;
}

}  // namespace

bool resultIsDropped(Py_ssize_t arguments) {
  static PyObject* lastCode = nullptr;
  static int lastAt = 0;
  static int lastArguments = -1;
  PyFrameObject* frame = PyEval_GetFrame();
  if (frame == nullptr) return false;
  PyCodeObject* code = PyFrame_GetCode(frame);
  auto held = py::reinterpret_steal<py::object>(reinterpret_cast<PyObject*>(code));
  const int at = PyFrame_GetLasti(frame);
  if (held.ptr() != lastCode || at != lastAt) {
    lastArguments = argumentsOfStatement(code, at);
    lastAt = at;
    Py_XSETREF(lastCode, held.release().ptr());
  }
  return lastArguments == arguments;
}

}  // namespace afield::bindings
