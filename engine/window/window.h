// A GLFW window with its context. Main thread only, but for makeCurrent() and release().
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "window/context.h"
#include "window/input.h"
#include "window/monitors.h"

struct GLFWwindow;

namespace afield::window {

/// Whether windows can be opened.
bool hasDisplay();
/// Throws Error if they cannot.
void needDisplay();

class Window final : public Context {
 public:
  /// It starts hidden. Throws Error if there is no display, or no OpenGL 4.5 on it.
  explicit Window(const Window* sharing = nullptr);
  ~Window() override;

  void makeCurrent() override;
  void release() override;
  std::unique_ptr<Context> share() override;
  Native native() const override;
  Loader loader() const override;

  /// Takes what has happened to every window, waiting up to `seconds` for something to.
  static void pollAll(double seconds = 0);

  void showWindowed(Size size, std::optional<Size> position = {});
  /// Throws ArgumentError, with the monitors that exist, if this one does not. Call it again when
  /// the monitor has moved or changed its size.
  void showFullscreen(int monitor);
  void raise();
  /// Raises it, and asks for the keys.
  void focus();
  void hide();
  void setTitle(const std::string& title);
  /// The window's context must be current.
  void swap(bool waitForRefresh);

  /// In pixels, whatever the display's scale.
  Size size() const;
  /// Shown, and not minimised.
  bool visible() const;
  /// It ceases to be when its monitor is unplugged.
  bool fullscreen() const;
  /// Whether the user asked to close it since the last call.
  bool takeClose();
  /// Whether it was uncovered or resized since the last call, and so needs presenting again.
  bool takeDamage();
  std::vector<Input> takeInput();

 private:
  static Window& of(GLFWwindow* handle);
  void listen();
  Input& add(Input::Kind kind);
  void onButton(int button, bool down);
  void onKey(int key, int scancode, bool down);

  GLFWwindow* handle_;
  std::optional<bool> waitsForRefresh_;
  Monitor filled_;  ///< as it was when the window last went there
  bool damaged_ = false;
  std::vector<Input> input_;
  Input last_;  ///< the pointer and the modifiers as they stand
  Input lastPress_;
  double lastPressTime_ = -1;
};

}  // namespace afield::window
