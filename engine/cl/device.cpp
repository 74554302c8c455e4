#include "cl/device.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <mutex>
#include <sstream>

#include "core/error.h"
#include "core/messages.h"
#include "core/workarounds.h"
#include "platform/faults.h"
#include "platform/memory.h"
#include "platform/process.h"

namespace afield::cl {
namespace {

struct Machine {
  std::deque<Platform> platformStore;
  std::deque<Device> deviceStore;
  std::vector<const Platform*> platforms;
  std::vector<const Device*> devices;
};

std::vector<std::string> wordsOf(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

Device describe(cl_device_id id, const Platform* platform) {
  const auto text = [&](cl_device_info key) { return infoText(clGetDeviceInfo, id, key); };
  const auto count = [&](cl_device_info key) { return info<cl_uint>(clGetDeviceInfo, id, key); };
  const auto size = [&](cl_device_info key) { return info<size_t>(clGetDeviceInfo, id, key); };
  const auto bytes = [&](cl_device_info key) { return info<cl_ulong>(clGetDeviceInfo, id, key); };
  Device device{.id = id, .platform = platform};
  device.name = text(CL_DEVICE_NAME);
  device.vendor = text(CL_DEVICE_VENDOR);
  device.version = text(CL_DEVICE_VERSION);
  device.driverVersion = text(CL_DRIVER_VERSION);
  device.languageVersion = text(CL_DEVICE_OPENCL_C_VERSION);
  device.extensions = wordsOf(text(CL_DEVICE_EXTENSIONS));
  const cl_device_type type = bytes(CL_DEVICE_TYPE);
  device.kind = (type & CL_DEVICE_TYPE_CPU) != 0   ? Device::Kind::Cpu
                : (type & CL_DEVICE_TYPE_GPU) != 0 ? Device::Kind::Gpu
                                                   : Device::Kind::Accelerator;
  device.computeUnits = count(CL_DEVICE_MAX_COMPUTE_UNITS);
  device.clockMHz = count(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  device.floatVectorWidth = count(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  device.maxWorkGroupSize = size(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  auto itemSizes = infoList<size_t>(clGetDeviceInfo, id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  itemSizes.resize(3, 1);
  std::copy(itemSizes.begin(), itemSizes.end(), device.maxWorkItemSizes.begin());
  device.globalMemory = bytes(CL_DEVICE_GLOBAL_MEM_SIZE);
  device.localMemory = bytes(CL_DEVICE_LOCAL_MEM_SIZE);
  device.constantMemory = bytes(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  device.maxAllocation = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  device.alignment = count(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  device.images = count(CL_DEVICE_IMAGE_SUPPORT) != 0;
  device.maxImage2D = {size(CL_DEVICE_IMAGE2D_MAX_WIDTH), size(CL_DEVICE_IMAGE2D_MAX_HEIGHT)};
  device.maxImage3D = {size(CL_DEVICE_IMAGE3D_MAX_WIDTH), size(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
                       size(CL_DEVICE_IMAGE3D_MAX_DEPTH)};
  device.fp16 = device.has("cl_khr_fp16");
  device.fp64 = device.has("cl_khr_fp64");
  device.glSharing = device.has("cl_khr_gl_sharing");
  device.hostMemory = device.isCpu() || count(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  device.nativeKernels = (bytes(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL) != 0;
  device.simulated = platform->name == "Oclgrind";
  // It claims to be every kind. Kernels for a GPU have light work-items, which sample best.
  if (device.simulated) device.kind = Device::Kind::Gpu;
  return device;
}

void addPlatform(Machine& machine, cl_platform_id id) {
  const auto text = [&](cl_platform_info key) { return infoText(clGetPlatformInfo, id, key); };
  Platform& platform = machine.platformStore.emplace_back(
      Platform{id, text(CL_PLATFORM_NAME), text(CL_PLATFORM_VENDOR), text(CL_PLATFORM_VERSION),
               wordsOf(text(CL_PLATFORM_EXTENSIONS))});
  machine.platforms.push_back(&platform);
  if (platform.name == "Portable Computing Language") {
    workarounds::use("pocl-renamed-built-ins",
                     "PoCL renames kernels and arguments that are named after built-in functions");
    workarounds::use("pocl-generic-work-groups",
                     "PoCL would compile a kernel again at its first launch with each local size");
  }
  cl_uint count = 0;
  if (clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return;
  std::vector<cl_device_id> ids(count);
  check(clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr), "list its devices");
  for (cl_device_id deviceId : ids) {
    Device& device = machine.deviceStore.emplace_back(describe(deviceId, &platform));
    device.index = static_cast<int>(machine.devices.size());
    machine.devices.push_back(&device);
    platform.devices.push_back(&device);
  }
}

/// PoCL keeps a kernel's private arrays on its threads' stacks, once for each work-item of a group.
/// This is 64 KiB for each of its largest group's, and some to spare.
constexpr size_t kDriverStack = size_t{272} << 20;

Machine& machine() {
  static Machine* const found = [] {
    platform::setEnvironmentDefault("POCL_WORK_GROUP_SPECIALIZATION", "0");
    auto* made = new Machine;
    if (platform::loadFunction(platform::Library::OpenCl, "clGetPlatformIDs") == nullptr)
      return made;
    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) return made;
    std::vector<cl_platform_id> ids(count);
    if (count > 0) check(clGetPlatformIDs(count, ids.data(), nullptr), "list its platforms");
    for (cl_platform_id id : ids) {
      try {
        platform::withLargeStacks(kDriverStack, [&] { addPlatform(*made, id); });
      } catch (const Error& error) {
        messages::warn("an OpenCL driver is passed over. " + error.message());
      }
    }
    platform::reclaimFaults();
    return made;
  }();
  return *found;
}

}  // namespace

bool Device::has(std::string_view extension) const {
  return std::find(extensions.begin(), extensions.end(), extension) != extensions.end();
}

const std::vector<const Platform*>& platforms() {
  return machine().platforms;
}

const std::vector<const Device*>& devices() {
  return machine().devices;
}

const Device& deviceFor(cl_device_id id) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  for (const Device& device : machine().deviceStore) {
    if (device.id == id) return device;
  }
  auto* const platformId = info<cl_platform_id>(clGetDeviceInfo, id, CL_DEVICE_PLATFORM);
  for (const Platform* platform : platforms()) {
    if (platform->id != platformId) continue;
    check(clRetainDevice(id), "keep a device");
    return machine().deviceStore.emplace_back(describe(id, platform));
  }
  throw ArgumentError("that OpenCL device belongs to a platform that afield cannot see");
}

}  // namespace afield::cl
