#include "cl/allocator.h"
#include "cl/memory.h"
#include "cl/memory_budget.h"
#include "core/error.h"
#include "core/messages.h"

namespace afield::cl {

Mapping::Mapping(Memory::Ptr memory, size_t offset, size_t length, Access access,
                 const Order& order)
    : memory_(std::move(memory)), offset_(offset), access_(access) {
  memory_->checkSpan("map", offset, length);
  if (length == 0) throw ArgumentError("a mapping needs at least one byte");
  Queue& queue = memory_->prepare(order, access == Access::Read ? access : Access::ReadWrite);
  const auto& margins = memory_->root().margins();
  if (margins && margins->host != nullptr) {
    // The driver maps such a buffer at our own pages, which last as long as it does.
    const WaitList waits(order.after, queue.context());
    const cl_map_flags flags = CL_MAP_READ | (access == Access::Read ? 0 : CL_MAP_WRITE);
    Event event;
    cl_int status = CL_SUCCESS;
    void* mapped = clEnqueueMapBuffer(queue.get(), memory_->root().get(), CL_FALSE, flags,
                                      memory_->origin_ + offset, length, waits.size(), waits.data(),
                                      event.out(), &status);
    check(status, "map a buffer");
    event.wait();
    bytes_ = {static_cast<std::byte*>(mapped), length};
  } else {
    memory_budget::checkHost(length);
    staged_.resize(length);
    memory_->read(staged_.data(), length, offset, order);
    bytes_ = staged_;
  }
  queue_ = queue.shared_from_this();
  ++memory_->root().mappings_;
}

Mapping::~Mapping() {
  try {
    unmap();
  } catch (const Error& error) {
    messages::warn(error.message());
  }
}

void Mapping::unmap() {
  const std::shared_ptr<Queue> queue = std::exchange(queue_, nullptr);
  if (!queue) return;
  Memory& root = memory_->root();
  --root.mappings_;
  Event event;
  if (staged_.empty()) {
    check(clEnqueueUnmapMemObject(queue->get(), root.get(), bytes_.data(), 0, nullptr, event.out()),
          "unmap a buffer");
  } else if (access_ != Access::Read) {
    check(clEnqueueWriteBuffer(queue->get(), memory_->get(), CL_FALSE, offset_, staged_.size(),
                               staged_.data(), 0, nullptr, event.out()),
          "unmap a buffer");
  }
  event.wait();
}

}  // namespace afield::cl
