// Takes frames off the device for an output that goes over the network. The device scales and
// converts them, and another thread copies them out, so the frame loop waits for neither.
#pragma once

#include <array>
#include <mutex>
#include <span>

#include "gl/readback.h"
#include "picture/picture.h"

namespace afield::show {

class Outlet {
 public:
  static constexpr int kMaxSide = 8192;

  /// Rows run from the top, and each is padded to four bytes. Rgba has straight alpha, and the
  /// others are over black.
  enum class Coding : uint8_t { Nv12, Rgbx, Rgba };
  /// Throws ArgumentError, with the names that exist.
  static Coding codingNamed(std::string_view name);

  /// `part` of the picture is fitted into `size`, whose sides must be even.
  Outlet(Coding coding, picture::Size size, std::array<double, 4> part);

  size_t bytes() const;

  /// Starts to read a frame. Returns false, and does nothing, if the device is that far behind.
  bool begin(gl::Texture& picture);
  /// Whether a frame has arrived since the last call.
  bool collect();
  /// On any thread: copies the newest that has been collected. Returns false if there is none that
  /// has not been taken.
  bool take(std::span<std::byte> to);

 private:
  enum class State : uint8_t { Free, Reading, Arrived, Copying };

  struct Slot {
    std::unique_ptr<gl::Readback> readback;
    State state = State::Free;
    uint64_t number = 0;
  };

  gl::Texture& fit(gl::Texture& picture);
  gl::Texture& convert(gl::Texture& picture);
  Slot* find(State state);

  Coding coding_;
  picture::Size size_;
  std::array<double, 4> part_;
  std::unique_ptr<gl::Texture> fitted_;
  std::unique_ptr<gl::Texture> packed_;
  uint64_t begun_ = 0;
  uint64_t collected_ = 0;

  std::mutex mutex_;  ///< for the slots' states
  std::array<Slot, 4> slots_;
};

}  // namespace afield::show
