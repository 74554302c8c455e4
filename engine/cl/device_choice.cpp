#include "cl/device_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <tuple>

#include "cl/trial.h"
#include "core/error.h"
#include "core/messages.h"
#include "platform/process.h"

namespace afield::cl {
namespace {

std::function<int(const Device&)>& drawingTest() {
  static auto* test = new std::function<int(const Device&)>;
  return *test;
}

std::string lowered(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

/// The earlier members count for more.
struct Merit {
  bool gpu;
  int drawing;
  bool ownMemory;
  uint64_t speed;

  bool operator>(const Merit& other) const {
    return std::tie(gpu, drawing, ownMemory, speed) >
           std::tie(other.gpu, other.drawing, other.ownMemory, other.speed);
  }
};

Merit merit(const Device& device) {
  const bool gpu = device.kind == Device::Kind::Gpu;
  return {gpu, gpu && drawingTest() ? drawingTest()(device) : 0, !device.hostMemory,
          uint64_t{device.computeUnits} * device.clockMHz};
}

bool answersTo(const Device& device, const std::string& wanted) {
  if (wanted.empty()) return true;
  if (wanted.size() < 3 && wanted.find_first_not_of("0123456789") == wanted.npos)
    return std::stoi(wanted) == device.index;
  const char* kind = device.isCpu() ? "cpu" : device.kind == Device::Kind::Gpu ? "gpu" : "";
  return wanted == kind || lowered(device.name).find(wanted) != std::string::npos ||
         lowered(device.platform->name + " " + device.platform->version).find(wanted) !=
             std::string::npos;
}

std::string listed(const Device& device) {
  return fmt::format("\n  {}: {} ({})", device.index, device.name, device.platform->name);
}

}  // namespace

std::vector<const Device*> rankedDevices(const std::string& wanted) {
  if (devices().empty()) {
    throw Error(fmt::format("there is no OpenCL device, and kernels need one. {}",
                            platform::openClAdvice()));
  }
  std::vector<const Device*> found;
  std::string list;
  for (const Device* device : devices()) {
    list += listed(*device);
    if (answersTo(*device, lowered(wanted))) found.push_back(device);
  }
  if (found.empty())
    throw ArgumentError(fmt::format("no OpenCL device matches \"{}\". There are:{}", wanted, list));
  std::stable_sort(found.begin(), found.end(),
                   [](const Device* a, const Device* b) { return merit(*a) > merit(*b); });
  return found;
}

std::string whyRankedAfter(const Device& device, const Device& better) {
  const Merit own = merit(device);
  const Merit other = merit(better);
  if (own.gpu != other.gpu) return "a GPU comes first";
  if (own.drawing != other.drawing) return "the GPU that OpenGL draws on comes first";
  if (own.ownMemory != other.ownMemory) return "a GPU with memory of its own comes first";
  return own.speed != other.speed ? "it has fewer or slower cores" : "an equal one is listed first";
}

const Device& findDevice(const std::string& wanted) {
  const std::vector<const Device*> ranked = rankedDevices(wanted);
  if (ranked.size() == 1) return *ranked.front();
  std::string failures;
  std::vector<std::string> surprises;
  for (const Device* device : ranked) {
    const std::string failure = device->simulated ? "" : trial::verdict(*device);
    if (failure.empty()) {
      for (const std::string& surprise : surprises) {
        messages::warn(fmt::format("{}. Kernels run on {}. `afield doctor` tries again", surprise,
                                   device->name));
      }
      return *device;
    }
    failures += fmt::format("{}: {}", listed(*device), failure);
    // A device that could never have served, such as Mesa's Clover, is no news at every start.
    if (trial::shortfall(*device).empty())
      surprises.push_back(fmt::format("{} is passed over: {}", device->name, failure));
  }
  throw Error("no OpenCL device works. To use one anyway, give its number to --device:" + failures);
}

std::string wantedDevice() {
  const char* wanted = std::getenv("AFIELD_DEVICE");
  return wanted == nullptr ? "" : wanted;
}

const Device& defaultDevice() {
  return findDevice(wantedDevice());
}

void setDrawingTest(std::function<int(const Device&)> test) {
  drawingTest() = std::move(test);
}

}  // namespace afield::cl
