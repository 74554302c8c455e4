// Errors, files, runs, builds and messages.
#include <unordered_set>

#include "bindings/bindings.h"
#include "core/builds.h"
#include "core/declarations.h"
#include "core/files.h"
#include "core/host.h"
#include "core/live_numbers.h"
#include "core/messages.h"
#include "core/reload.h"
#include "core/run.h"
#include "core/workarounds.h"
#include "platform/files.h"
#include "platform/memory.h"

namespace afield::bindings {
namespace {

std::string packageFolder;

/// Compilers quote users' bytes, which need not be UTF-8.
py::str lenient(const std::string& text) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

py::tuple toTuple(const Diagnostic& diagnostic) {
  return py::make_tuple(lenient(diagnostic.where.file), diagnostic.where.line,
                        lenient(diagnostic.message));
}

/// The file of a code object for as long as the process lives, or null for afield's own.
const char* userFile(PyObject* name) {
  static std::unordered_set<std::string> interned;
  static PyObject* lastName = nullptr;
  static const char* lastFile = nullptr;
  if (name != lastName) {
    const std::string file = pathFrom(name);
    const bool ours = file == "<frozen runpy>" || (file.starts_with(packageFolder) &&
                                                   !file.starts_with(files::shipped("sheets/")));
    lastFile = ours ? nullptr : interned.insert(file).first->c_str();
    Py_XSETREF(lastName, Py_NewRef(name));
  }
  return lastFile;
}

Site pythonCaller() {
  if (PyGILState_Check() == 0) return {};
  auto frame = py::reinterpret_borrow<py::object>(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  while (frame) {
    auto* raw = reinterpret_cast<PyFrameObject*>(frame.ptr());
    PyCodeObject* code = PyFrame_GetCode(raw);
    Py_DECREF(code);  // the frame keeps it
    if (const char* file = userFile(code->co_filename)) return {file, PyFrame_GetLineNumber(raw)};
    frame = py::reinterpret_steal<py::object>(reinterpret_cast<PyObject*>(PyFrame_GetBack(raw)));
  }
  return {};
}

void raise(const char* type, const Error& error) {
  const py::object kind = py::module_::import("afield.errors").attr(type);
  const py::tuple parts = toTuple({error.where(), error.message()});
  const py::object raised =
      error.where().file.empty() ? kind(parts[2]) : kind(parts[2], parts[0], parts[1]);
  if (const auto* build = dynamic_cast<const BuildError*>(&error)) {
    py::list diagnostics;
    for (const Diagnostic& diagnostic : build->diagnostics())
      diagnostics.append(toTuple(diagnostic));
    raised.attr("diagnostics") = diagnostics;
    raised.attr("log") = lenient(build->log());
  }
  py::set_error(kind, raised);
}

void translate(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const builds::Pending& pending) {
    py::set_error(py::module_::import("afield.errors").attr("BuildPending"), pending.what());
  } catch (const ArgumentError& error) {
    raise("ArgumentError", error);
  } catch (const BuildError& error) {
    raise("BuildError", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

void bindFiles(py::module_& module) {
  module.def(
      "setSheetFolder", [](py::handle folder) { files::setSheetFolder(pathFrom(folder)); },
      "folder"_a);
  module.def(
      "overlayFile",
      [](py::handle path, std::optional<std::string> text) {
        files::overlay(pathFrom(path), std::move(text));
      },
      "path"_a, "text"_a);
  module.def("clearOverlays", &files::clearOverlays);
  module.def(
      "resolvePath", [](py::handle path) { return files::resolve(pathFrom(path)); }, "path"_a);
  module.def(
      "fileExists", [](py::handle path) { return files::exists(pathFrom(path)); }, "path"_a);
  module.def(
      "readFile", [](py::handle path) { return py::bytes(files::read(pathFrom(path))); }, "path"_a);
  module.def(
      "findKernels",
      [](py::handle source) {
        std::vector<std::pair<std::string, std::string>> found;
        for (const auto& kernel : findKernels(Expanded(sourceFrom(source)))) {
          found.emplace_back(kernel.name, kernel.where.file);
        }
        return found;
      },
      "source"_a, "Each kernel's name and file, without building.");
}

void bindRuns(py::module_& module) {
  py::classh<Box>(module, "Box")
      .def(py::init([](std::string name) { return Box{std::move(name)}; }), "name"_a)
      .def_readonly("name", &Box::name)
      .def_readwrite("start", &Box::start)
      .def_readwrite("width", &Box::width)
      .def_readwrite("resets", &Box::resets)
      .def_property(
          "order", [](const Box& box) { return box.order; },
          [](Box& box, int order) {
            box.order = order;
            Run::advanceEpoch();
          })
      .def_property(
          "layer", [](const Box& box) { return box.layer; },
          [](Box& box, std::string layer) {
            box.layer = std::move(layer);
            Run::advanceEpoch();
          });
  py::classh<Run>(module, "Run")
      .def(py::init<std::shared_ptr<Box>>(), "box"_a)
      .def_static("current", [] { return Run::current(); })
      .def_static(
          "setCurrent",
          [](const std::optional<std::shared_ptr<Run>>& run) {
            return Run::setCurrent(run.value_or(nullptr));
          },
          "run"_a)
      .def_property_readonly("box", &Run::box)
      .def_property_readonly("active", &Run::active)
      .def_property_readonly("retired", &Run::retired)
      .def_property_readonly("reads", &Run::reads)
      .def_readwrite("recording", &Run::recording)
      .def("noteRead", &Run::noteRead, "kind"_a, "name"_a = "")
      .def("suspend", &Run::suspend)
      .def("resume", &Run::resume)
      .def("commit", &Run::commit)
      .def("rollBack", &Run::rollBack)
      .def("retire", &Run::retire)
      .def(
          "onRetire",
          [](Run& run, const py::function& release) { run.onRetire([release] { release(); }); },
          "release"_a)
      .def(
          "onRollBack",
          [](Run& run, const py::function& undo) { run.onRollBack([undo] { undo(); }); }, "undo"_a);
}

void bindBuilds(py::module_& module) {
  module.def("setBuildsDeferred", &builds::setDeferred, "deferred"_a);
  module.def("anyBuildPending", &builds::anyPending);
  module.def("waitingForBuild", &builds::waiting);
  module.def("secondsWaitedForBuilds", &builds::secondsWaited);
  module.def("buildCount", &builds::count);
  py::enum_<LiveNumbers::Mode>(module, "LiveNumbers")
      .value("off", LiveNumbers::Mode::Off)
      .value("noting", LiveNumbers::Mode::Noting)
      .value("on", LiveNumbers::Mode::On);
  module.def("setLiveNumbers", &LiveNumbers::setMode, "mode"_a);
  module.def("setLiveNumbersRest", &LiveNumbers::setRest, "seconds"_a);
  module.def("liveUseCount", &LiveNumbers::useCount);
  module.def("filesChanged", &Reloadable::filesChanged, "paths"_a);
  module.def("rebuildsReady", &Reloadable::ready);
  module.def("anyRebuilding", &Reloadable::anyRebuilding);
  module.def("anyRebuildUnfinished", &Reloadable::anyUnfinished);
  module.def(
      "swapRebuilds",
      [](const std::vector<std::string>& paths) {
        py::list outcomes;
        for (const auto& outcome : Reloadable::swap(paths)) {
          const py::object error = outcome.error ? py::object(toTuple(*outcome.error)) : py::none();
          outcomes.append(py::make_tuple(outcome.box, outcome.read, outcome.causes, error));
        }
        return outcomes;
      },
      "paths"_a, "For each: (box, read, changed files, None or (file, line, message)).");
  py::module_::import("atexit").attr("register")(py::cpp_function(&builds::shutDown));
}

void bindMessages(py::module_& module) {
  module.def("warn", &messages::warn, "text"_a);
  module.def("collectMessages", &messages::collect, "on"_a);
  module.def(
      "takeMessages",
      [] {
        constexpr std::array kLevels = {"print", "warning", "error"};
        py::list taken;
        for (const messages::Message& message : messages::take()) {
          taken.append(py::make_tuple(kLevels.at(static_cast<size_t>(message.level)), message.box,
                                      toTuple(message.diagnostic), message.count));
        }
        return taken;
      },
      "For each: (level, box, (file, line, message), count).");
  module.def("workarounds", &workarounds::inUse);
  module.def("usedMemory", &platform::usedMemory);
  module.def("freeMemory", [] { return platform::freeMemory().bytes; });
}

}  // namespace

py::object callForEngine(const py::function& function) {
  try {
    return function();
  } catch (const py::error_already_set& raised) {
    if (!raised.matches(py::module_::import("afield.errors").attr("Error"))) throw;
    const py::object& error = raised.value();
    throw Error(error.attr("message").cast<std::string>(),
                {error.attr("file").cast<std::optional<std::string>>().value_or(""),
                 error.attr("line").cast<std::optional<int>>().value_or(0)});
  }
}

std::string pathFrom(py::handle path) {
  return platform::withSlashes(
      py::module_::import("os").attr("fsencode")(path).cast<std::string>());
}

Source sourceFrom(py::handle source) {
  if (py::hasattr(source, "__fspath__")) return Source::file(pathFrom(source));
  if (!py::isinstance<py::str>(source)) {
    throw ArgumentError(std::string("source is a string or a pathlib.Path, not ") +
                        Py_TYPE(source.ptr())->tp_name);
  }
  auto text = source.cast<std::string>();
  std::vector<Location> lines;
  if (text.size() <= files::kMaxSourceBytes) {
    for (const py::handle place : py::module_::import("afield._origin").attr("lines_of")(source)) {
      auto [file, line] = place.cast<std::pair<std::string, int>>();
      lines.push_back({std::move(file), line});
    }
  }
  return Source::text(std::move(text), std::move(lines));
}

void bindCore(py::module_& module) {
  const py::module_ paths = py::module_::import("afield._paths");
  packageFolder = pathFrom(paths.attr("PACKAGE")) + "/";
  files::setShippedFolder(pathFrom(paths.attr("SHIPPED")));
  host().caller = pythonCaller;
  host().beginWait = []() -> void* {
    return PyGILState_Check() != 0 ? PyEval_SaveThread() : nullptr;
  };
  host().endWait = [](void* token) {
    if (token != nullptr) PyEval_RestoreThread(static_cast<PyThreadState*>(token));
  };
  py::register_local_exception_translator(translate);
  bindFiles(module);
  bindRuns(module);
  bindBuilds(module);
  bindMessages(module);
}

}  // namespace afield::bindings
