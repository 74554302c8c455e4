// The process's one OpenGL context. It belongs to the main thread, and lives until the end.
#pragma once

#include <functional>
#include <string>

#include "window/context.h"

namespace afield::window {
class Window;
}

namespace afield::gl {

/// Makes the context if there is none: Glx for one that can be shown, Egl for a headless one.
/// Throws Error, also on any thread but the one that made it.
void ensureContext(window::Api api = window::Api::Egl);
bool hasContext();
/// Whether there is a context, and the calling thread is the one that made it.
bool onMainThread();

/// These make a headless context if there is none.
window::Context& context();
/// The window whose context it is, or null if it is headless.
window::Window* mainWindow();

struct Device {
  std::string vendor;
  std::string renderer;
  std::string version;
  bool software = false;  ///< it draws on the CPU
  int maxSize = 0;        ///< of a texture's or a target's side
  int maxUnits = 0;       ///< textures in one draw
};
const Device& device();

/// Whether whole pictures are copied by compute shaders, which a GPU runs faster than a draw. It
/// can be set, so that both ways can be tested on one device.
bool& prefersCompute();
/// Whether the card has so few units for graphics that even effects are better run as compute
/// shaders. It can be set too.
bool& drawsSlowly();

/// Makes the builder's context, which shares the main one's objects, current on this thread.
void useBuildContext();
/// Runs `work` in a software context that shares no objects with the others, or not at all if there
/// can be none. Call it on the builder's thread, after useBuildContext().
void inIsolatedContext(const std::function<void()>& work);

/// Sets the current context's state to what afield assumes.
void setDefaultState();

/// Waits until everything has been drawn.
void finish();

/// Throws Error if the driver ran out of memory since the last call.
void checkMemory(const std::string& what);

}  // namespace afield::gl
