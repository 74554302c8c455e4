#include "bindings/bindings.h"
#include "bindings/wrong_calls.h"

namespace afield::bindings {
void bindInterop(py::module_& module);
void bindDialects(py::module_& module);
void bindEffects(py::module_& module);
void bindCheckpoints(py::module_& module);
void bindModels(py::module_& module);
void bindWorlds(py::module_& module);
void bindInspect(py::module_& module);
}  // namespace afield::bindings

PYBIND11_MODULE(_engine, module) {
  using namespace afield::bindings;
  module.doc() = "afield's engine. Import what is public from afield itself.";
  bindCore(module);
  bindDialects(module);
  bindParams(module);
  bindScope(module);
  bindCl(module);
  bindCompute(module);
  bindCheck(module);
  bindSound(module);
  bindScene(module);
  bindInterop(module);
  bindEffects(module);
  bindCheckpoints(module);
  bindModels(module);
  bindWorlds(module);
  bindInspect(module);
  explainWrongCalls(module);
}
