// Child processes, and this process's own environment and libraries.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace afield::platform {

/// One end of a stream of bytes between a parent and its child. It owns nothing.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}

  /// Each waits until all the bytes have moved, and is false once the other end has gone.
  bool send(const void* data, size_t size) const;
  bool receive(void* data, size_t size) const;
  /// The same for a list of strings.
  bool sendParts(const std::vector<std::string>& parts) const;
  bool receiveParts(std::vector<std::string>& parts) const;
  /// False if the time passes with nothing to receive, and the other end still there.
  bool awaitBytes(std::chrono::milliseconds patience) const;

 private:
  int descriptor_;
};

/// A program that talks with this process over a channel. What it prints is discarded.
class ChildProcess {
 public:
  /// `command` begins with the program's path. Null if it cannot be started.
  static std::unique_ptr<ChildProcess> start(std::vector<std::string> command);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { stop(); }

  Channel channel() const { return Channel(descriptor_); }
  /// Ends it, and says whether it had crashed by itself.
  bool stop();

 private:
  ChildProcess() = default;

  int descriptor_ = -1;
  [[maybe_unused]] int id_ = 0;              ///< on Linux
  [[maybe_unused]] void* handle_ = nullptr;  ///< on Windows, as is the job
  [[maybe_unused]] void* job_ = nullptr;
};

/// The child's end of the channel. From now on, the child dies when its parent does.
Channel joinParent();

/// Sets an environment variable, unless it is set already.
void setEnvironmentDefault(const char* name, const char* value);

/// The libraries that afield looks for while it runs.
enum class Library : uint8_t { Vulkan, X11, Egl, Glx, OpenCl };

/// Null if the library or the function is missing. The library stays loaded for good, since
/// drivers do not survive being unloaded beside a live GL context.
void* loadFunction(Library library, const char* name);
/// Lets every other library find the functions of one that is loaded. Python loads an extension,
/// and so all that it is linked with, out of their sight.
void exposeLibrary(Library library);

/// A sentence that says how to get a driver on this system, for OpenCL and for OpenGL.
const char* openClAdvice();
const char* openGlAdvice();

}  // namespace afield::platform
