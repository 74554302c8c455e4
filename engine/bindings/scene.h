// What the scene's binding files share.
#pragma once

#include <pybind11/numpy.h>

#include "bindings/pictures.h"
#include "scene/node.h"

namespace afield::bindings {

template <class Number>
using Packed = py::array_t<Number, py::array::c_style | py::array::forcecast>;

/// "a str" or "an array of shape (3, 2)", for an error.
std::string kindOfValue(py::handle value);
/// Reads a number, or a flat tuple or list of them, which is what most assignments are.
bool readPlainNumbers(PyObject* value, std::vector<double>& numbers);
/// Nothing unless it holds numbers.
std::optional<py::array> numbersIn(py::handle value);
/// Numbers, however nested, as an array. Throws ArgumentError, which says "`what` takes numbers".
py::array numbersFrom(py::handle value, const std::string& what);
/// The GL type that takes an array's numbers as they are, or else floats; and the way back.
GLenum channelOfDtype(const py::dtype& dtype);
py::dtype dtypeOfChannel(GLenum type);
/// Three or four numbers.
std::array<float, 4> colorFrom(py::handle value);

/// Makes an attribute that the class does not have a uniform.
void assignUniforms(PyHeapTypeObject* type);
void setUniform(scene::Node& node, std::string_view name, py::handle value);
py::object getUniform(scene::Node& node, const std::string& name);

void bindTextures(py::module_& module);
void bindNodes(py::module_& module);
void bindMeshes(py::module_& module);
void bindPaths(py::module_& module);
void bindPathLooks(py::classh<scene::Path, scene::Node>& type);
void bindVectors(py::module_& module);
void bindDisplay(py::module_& module);
void bindOutlets(py::module_& module);

}  // namespace afield::bindings
