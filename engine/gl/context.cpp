#include "gl/context.h"

#include <glad/gl.h>

#include <algorithm>
#include <thread>

#include "core/error.h"
#include "core/host.h"
#include "core/workarounds.h"
#include "platform/memory.h"
#include "window/window.h"

namespace afield::gl {
namespace {

struct Contexts {
  std::unique_ptr<window::Context> main;
  std::unique_ptr<window::Context> builder;
  std::thread::id thread;
  Device device;
};

// Never destroyed, since textures and buffers may outlive static objects.
Contexts& contexts() {
  static auto* instance = new Contexts;
  return *instance;
}

Device describeDevice() {
  const auto text = [](GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); };
  const auto number = [](GLenum name) {
    std::array<GLint, 2> values{};
    glGetIntegerv(name, values.data());
    return values[0];
  };
  Device device{text(GL_VENDOR), text(GL_RENDERER), text(GL_VERSION)};
  device.software = device.renderer.starts_with("llvmpipe");
  device.maxSize = std::min({number(GL_MAX_TEXTURE_SIZE), number(GL_MAX_RENDERBUFFER_SIZE),
                             number(GL_MAX_VIEWPORT_DIMS)});
  device.maxUnits = number(GL_MAX_TEXTURE_IMAGE_UNITS);
  return device;
}

}  // namespace

void ensureContext(window::Api api) {
  Contexts& all = contexts();
  if (all.main) {
    if (!onMainThread())
      throw Error("graphics can be used only on the thread that first used them");
    return;
  }
  std::unique_ptr<window::Context> made =
      api == window::Api::Egl ? window::makeHeadlessContext() : std::make_unique<window::Window>();
  std::unique_ptr<window::Context> builder = made->share();
  made->makeCurrent();
  if (gladLoadGL(made->loader()) < GLAD_MAKE_VERSION(4, 5)) throw Error("cannot load OpenGL 4.5");
  setDefaultState();
  all = {std::move(made), std::move(builder), std::this_thread::get_id(), describeDevice()};
  if (all.device.software && platform::keepFreedHeap()) {
    workarounds::use(
        "llvmpipe-heap",
        "llvmpipe frees its lists of triangles in every frame, so the heap keeps 32 MiB "
        "that it would give back and fault in again");
  }
}

void setDefaultState() {
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glDisable(GL_DITHER);
  // NVIDIA starts some attributes as the fixed ones that they alias: the colour is white.
  for (GLuint id = 1; id < 16; ++id) glVertexAttrib4f(id, 0, 0, 0, 1);
  glEnable(GL_PROGRAM_POINT_SIZE);
  glEnable(GL_POINT_SPRITE);  // a compatibility context has no gl_PointCoord without it
}

bool hasContext() {
  return contexts().main != nullptr;
}

bool onMainThread() {
  return contexts().thread == std::this_thread::get_id();
}

window::Context& context() {
  ensureContext();
  return *contexts().main;
}

window::Window* mainWindow() {
  return dynamic_cast<window::Window*>(&context());
}

const Device& device() {
  ensureContext();
  return contexts().device;
}

bool& prefersCompute() {
  static bool prefers = !device().software;
  return prefers;
}

bool& drawsSlowly() {
  static bool slow = [] {
    const std::string& name = device().renderer;
    const bool hopper = name.starts_with("NVIDIA H") || name.starts_with("NVIDIA GH");
    if (hopper) {
      workarounds::use("compute-effects",
                       "NVIDIA's Hopper cards draw and copy textures at a twentieth of the speed "
                       "of a compute shader");
    }
    return hopper;
  }();
  return slow;
}

void useBuildContext() {
  struct Current {
    Current() { contexts().builder->makeCurrent(); }
    ~Current() { contexts().builder->release(); }
  };
  thread_local const Current current;
}

void inIsolatedContext(const std::function<void()>& work) {
  static window::Context* const isolated = window::makeIsolatedSoftwareContext().release();
  if (isolated == nullptr) return;
  // GLX and EGL cannot both be current on one thread, so each is released before the other.
  const auto change = [](window::Context& from, window::Context& to) {
    from.release();
    to.makeCurrent();
  };
  try {
    change(*contexts().builder, *isolated);
    work();
  } catch (...) {
    change(*isolated, *contexts().builder);
    throw;
  }
  change(*isolated, *contexts().builder);
}

void finish() {
  ensureContext();
  const Waiting waiting;
  glFinish();
}

void checkMemory(const std::string& what) {
  for (GLenum error = glGetError(); error != GL_NO_ERROR; error = glGetError()) {
    if (error == GL_OUT_OF_MEMORY) throw Error("the graphics device has no room for " + what);
    if (error == GL_CONTEXT_LOST) throw Error("the graphics device was reset");
  }
}

}  // namespace afield::gl
