// What a channel does alike on every system.
#include <algorithm>

#include "platform/process.h"

namespace afield::platform {

bool Channel::sendParts(const std::vector<std::string>& parts) const {
  const auto sendSize = [&](size_t size) { return send(&size, sizeof size); };
  return sendSize(parts.size()) && std::ranges::all_of(parts, [&](const std::string& part) {
           return sendSize(part.size()) && send(part.data(), part.size());
         });
}

bool Channel::receiveParts(std::vector<std::string>& parts) const {
  size_t size = 0;
  if (!receive(&size, sizeof size)) return false;
  parts.resize(size);
  for (std::string& part : parts) {
    if (!receive(&size, sizeof size)) return false;
    part.resize(size);
    if (!receive(part.data(), size)) return false;
  }
  return true;
}

}  // namespace afield::platform
