// What a window needs of the window system that GLFW does not hide. Each system has one file.
#pragma once

#include "window/context.h"

struct GLFWwindow;

namespace afield::window {

/// Connects GLFW to the display, unless it is connected. False if there is none.
bool startGlfw();
/// Adds the system's own hints to those of the next window.
void hintForSystem();
bool onWayland();
Native nativeOf(GLFWwindow* window);
/// Brings the window to the top, which with no window manager nothing else would. GLFW's own way
/// would also take the keyboard's focus.
void raiseWindow(GLFWwindow* window);

}  // namespace afield::window
