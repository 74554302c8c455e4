// Device memory that other APIs can import. Only Vulkan can export it, so that is all it does here.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace afield::interop {

using DeviceUuid = std::array<uint8_t, VK_UUID_SIZE>;

class Vulkan {
 public:
  /// Loads Vulkan and opens the device, on first use. Throws Error, saying what is missing. It is
  /// never closed, since on NVIDIA that takes OpenGL's context with it.
  static const Vulkan& on(const DeviceUuid& uuid);

  /// The bytes that the device's own layout takes for an image with pixels of this size.
  size_t imageBytes(int width, int height, size_t pixelBytes) const;

 private:
  friend class ExportedMemory;

  explicit Vulkan(const DeviceUuid& uuid);

  template <class Function>
  Function load(const char* name) const {
    return reinterpret_cast<Function>(getProcAddress_(instance_, name));
  }
  void open(const DeviceUuid& uuid);

  PFN_vkGetInstanceProcAddr getProcAddress_ = nullptr;
  VkInstance instance_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  uint32_t memoryType_ = 0;
};

class ExportedMemory {
 public:
  ExportedMemory(const Vulkan& vulkan, size_t bytes);
  ExportedMemory(const ExportedMemory&) = delete;
  ExportedMemory& operator=(const ExportedMemory&) = delete;
  ~ExportedMemory();

  /// The size allocated, which importers must be told. It is at least what was asked for.
  size_t bytes() const { return bytes_; }
  /// A new opaque descriptor. A successful import takes it over.
  int descriptor() const;

 private:
  const Vulkan* vulkan_;
  size_t bytes_;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
};

}  // namespace afield::interop
