// Shows a Window on Wayland, where a client asks for a state and the compositor answers later.
// A frame that does not fit the last answer is an error, which ends the connection. So each change
// begins with a hidden window, of which nothing has been asked.
#pragma once

#include "window/monitors.h"

struct GLFWwindow;

namespace afield::window::wayland {

/// What to make a window with: the points that every monitor has. Mesa gives the first frame this
/// size whatever follows, and a smaller one would flash black edges at an audience.
Size firstSize();
/// Returns once the window has the monitor's size, or the compositor has had a second to give it.
void showFullscreen(GLFWwindow* hidden, GLFWmonitor* monitor);
/// What to ask for, so that the window has this many pixels.
Size inPoints(GLFWwindow* window, Size pixels);
/// A covered window is sent no refreshes, and only from 3.5 on does GLFW give up waiting for one.
bool canWaitForRefresh();

}  // namespace afield::window::wayland
