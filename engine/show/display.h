// Puts the canvas's picture on screens, and brings back what the user does there.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "gl/framebuffer.h"
#include "show/projector.h"
#include "window/window.h"

namespace afield::show {

class Display {
 public:
  enum class Mode : uint8_t { Fullscreen, Window, Hidden, Headless };

  struct Events {
    std::vector<window::Input> input;  ///< placed from 0 to 1 in the picture
    std::optional<window::Size> size;  ///< of the canvas's window, if it changed
    bool closed = false;
    bool damaged = false;  ///< the picture must be presented again
  };

  /// Throws ArgumentError, with the names that exist.
  static Mode modeNamed(std::string_view name);
  static const char* nameOf(Mode mode);
  /// The process's one. Its first mode picks the kind of context, if there is none yet.
  static Display& get();

  Mode mode() const { return mode_; }
  /// The one whose refreshes are waited for.
  int monitor() const;
  /// Throws Error if there is no display, or no such monitor, and stays as it was.
  void setMode(Mode mode, int monitor, window::Size size,
               std::optional<window::Size> position = {});
  /// Fullscreen, for a show that is under way: a missing monitor is waited for, and no other is
  /// filled in its place.
  void resumeFullscreen(int monitor);
  /// In fullscreen, these take the place of the canvas's window. One whose monitor is missing is
  /// left out, with a warning, until it is there.
  void setOutputs(std::vector<Output> outputs);
  void setTitle(const std::string& title);
  /// Drawn over the canvas's window, and never into the picture. Null for none.
  void setOverlay(std::shared_ptr<gl::Texture> overlay) { overlay_ = std::move(overlay); }

  /// The last show's picture, which takes this share of the screens while the new one fades in.
  /// Null for none.
  void setFading(picture::TexturePtr last, float share);

  /// As they were at the last poll.
  const std::vector<window::Monitor>& monitors() const { return monitors_; }
  /// How many times they have changed.
  int monitorChanges() const { return monitorChanges_; }
  /// Whether a monitor that is plugged in is left alone until rejoin(), so that something can be
  /// put under the window first.
  bool waitsToRejoin = false;
  /// The numbers of those.
  const std::set<int>& arrived() const { return arrived_; }
  /// Fills them, and brings every window to the top.
  void rejoin();
  /// Takes the keys. A window manager may raise nothing over a fullscreen window that has them.
  void focus();
  /// Whether it is fullscreen, and lacks a monitor that it wants.
  bool lacksMonitor() const { return !lacking_.empty(); }
  /// Whether it leaves no monitor free.
  bool fillsEveryMonitor() const;

  /// Of the canvas's window, if it has one.
  std::optional<window::Size> size() const;
  bool visible() const;
  Events poll(double seconds);
  void present(gl::Texture& drawn, bool waitForRefresh);
  /// What a monitor shows of the picture, scaled down to fit `within`. Null if it shows none.
  picture::TexturePtr still(const window::MonitorKey& monitor, gl::Texture& picture,
                            window::Size within);
  /// What one output would show on a monitor of this size, in any mode. Null if there is no such.
  picture::TexturePtr preview(size_t output, gl::Texture& picture, window::Size size);

 private:
  static constexpr double kLargestSide = 8192;  ///< of a picture whose size the outputs choose

  struct Screen {
    window::Window* window = nullptr;
    std::unique_ptr<window::Window> owned;  ///< unless it is the context's own
    int monitor = -1;                       ///< that it fills, if any
    std::vector<size_t> outputs;  ///< none for the canvas's window, which fits the picture
    Pin fitted;
    std::unique_ptr<gl::Texture> staged;  ///< the window's pixels, unless the picture is just that
  };

  /// By monitor, the outputs on it.
  using Wanted = std::map<int, std::vector<size_t>>;

  void arrange();
  Wanted wantedMonitors();
  void watchMonitors();
  Screen& screen(size_t index);
  void fill(Wanted wanted);
  gl::Texture& faded(gl::Texture& picture);
  /// The canvas's own window, or the first that shows outputs.
  const Screen* leading() const;
  gl::Texture& testCard(const gl::Texture& picture);
  void compose(const Screen& screen, gl::Texture& target, gl::Texture& picture,
               gl::Texture* overlay);
  void copyToWindow(window::Window& window, gl::Texture& picture, bool waitForRefresh);

  Mode mode_ = Mode::Headless;
  int monitor_ = 0;
  window::Size windowed_{};
  std::optional<window::Size> position_;
  std::string title_ = "afield";
  std::vector<Projector> projectors_;
  std::unique_ptr<gl::Texture> testCard_;
  std::vector<Screen> screens_;
  std::vector<window::Monitor> monitors_;
  std::chrono::steady_clock::time_point nextLook_;
  int monitorChanges_ = 0;
  std::set<int> arrived_;
  std::set<window::MonitorKey> lacking_;  ///< each has had its warning
  bool fallsBack_ = true;                 ///< to `monitor_`, if no output's monitor is there
  window::Size reported_{};
  std::shared_ptr<gl::Texture> overlay_;
  picture::TexturePtr fading_;
  float fadingShare_ = 0;
  std::unique_ptr<gl::Texture> faded_;
  std::unique_ptr<gl::Framebuffer> framebuffer_;
  std::vector<uint8_t> pixels_;
};

}  // namespace afield::show
