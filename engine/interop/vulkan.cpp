#include "interop/vulkan.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "core/error.h"
#include "platform/files.h"
#include "platform/process.h"

#define AFIELD_VK(vulkan, name) (vulkan).load<PFN_##name>(#name)

namespace afield::interop {
namespace {

constexpr size_t kGranule = size_t{64} << 10;

void checkVulkan(VkResult result, const char* doing) {
  if (result == VK_SUCCESS) return;
  throw Error(fmt::format("Vulkan could not {} (error {})", doing, static_cast<int>(result)));
}

}  // namespace

Vulkan::Vulkan(const DeviceUuid& uuid) {
  getProcAddress_ = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      platform::loadFunction(platform::Library::Vulkan, "vkGetInstanceProcAddr"));
  if (getProcAddress_ == nullptr) throw Error("there is no Vulkan loader: install libvulkan1");

  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "afield",
                                      .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  checkVulkan(AFIELD_VK(*this, vkCreateInstance)(&info, nullptr, &instance_), "find a driver");
  open(uuid);
}

const Vulkan& Vulkan::on(const DeviceUuid& uuid) {
  static auto& opened = *new std::map<DeviceUuid, Vulkan>;
  const auto found = opened.find(uuid);
  return found != opened.end() ? found->second : opened.emplace(uuid, Vulkan(uuid)).first->second;
}

void Vulkan::open(const DeviceUuid& uuid) {
  uint32_t count = 0;
  const auto enumerate = AFIELD_VK(*this, vkEnumeratePhysicalDevices);
  checkVulkan(enumerate(instance_, &count, nullptr), "list its devices");
  std::vector<VkPhysicalDevice> devices(count);
  checkVulkan(enumerate(instance_, &count, devices.data()), "list its devices");
  const auto found = std::find_if(devices.begin(), devices.end(), [&](VkPhysicalDevice device) {
    VkPhysicalDeviceIDProperties id{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                    .pNext = &id};
    AFIELD_VK(*this, vkGetPhysicalDeviceProperties2)(device, &all);
    return std::equal(uuid.begin(), uuid.end(), id.deviceUUID);
  });
  if (found == devices.end()) throw Error("Vulkan does not see the device that OpenGL uses");

  // Types are ordered so that the first with a property has the fewest others.
  VkPhysicalDeviceMemoryProperties memory{};
  AFIELD_VK(*this, vkGetPhysicalDeviceMemoryProperties)(*found, &memory);
  while (memoryType_ + 1 < memory.memoryTypeCount &&
         (memory.memoryTypes[memoryType_].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) ==
             0) {
    ++memoryType_;
  }

  const float priority = 0;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const char* extension = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = 1,
                                .ppEnabledExtensionNames = &extension};
  checkVulkan(AFIELD_VK(*this, vkCreateDevice)(*found, &info, nullptr, &device_),
              "open the device for exporting memory");
}

size_t Vulkan::imageBytes(int width, int height, size_t pixelBytes) const {
  constexpr std::array kByPowerOfTwo{VK_FORMAT_R8_UINT, VK_FORMAT_R16_UINT, VK_FORMAT_R32_UINT,
                                     VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32A32_UINT};
  const VkExternalMemoryImageCreateInfo external{
      .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
      .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .pNext = &external,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = kByPowerOfTwo.at(std::countr_zero(pixelBytes)),
      .extent = {static_cast<uint32_t>(width), static_cast<uint32_t>(height), 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .tiling = VK_IMAGE_TILING_OPTIMAL,
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
               VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
               VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
  VkImage image = VK_NULL_HANDLE;
  checkVulkan(AFIELD_VK(*this, vkCreateImage)(device_, &info, nullptr, &image), "lay out an image");
  VkMemoryRequirements needs{};
  AFIELD_VK(*this, vkGetImageMemoryRequirements)(device_, image, &needs);
  AFIELD_VK(*this, vkDestroyImage)(device_, image, nullptr);
  return needs.size;
}

ExportedMemory::ExportedMemory(const Vulkan& vulkan, size_t bytes)
    : vulkan_(&vulkan), bytes_((bytes + kGranule - 1) / kGranule * kGranule) {
  const VkExportMemoryAllocateInfo exported{
      .sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
      .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
  const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  .pNext = &exported,
                                  .allocationSize = bytes_,
                                  .memoryTypeIndex = vulkan_->memoryType_};
  checkVulkan(AFIELD_VK(*vulkan_, vkAllocateMemory)(vulkan_->device_, &info, nullptr, &memory_),
              fmt::format("allocate {} bytes", bytes_).c_str());
}

ExportedMemory::~ExportedMemory() {
  AFIELD_VK(*vulkan_, vkFreeMemory)(vulkan_->device_, memory_, nullptr);
}

int ExportedMemory::descriptor() const {
  const VkMemoryGetFdInfoKHR info{.sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
                                  .memory = memory_,
                                  .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
  int descriptor = -1;
  checkVulkan(AFIELD_VK(*vulkan_, vkGetMemoryFdKHR)(vulkan_->device_, &info, &descriptor),
              "export memory");
  return descriptor;
}

}  // namespace afield::interop
