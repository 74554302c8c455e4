// The route on which Vulkan allocates, and OpenCL and OpenGL both import the memory.
#include <CL/cl_ext.h>

#include <array>

#include "core/error.h"
#include "gl/context.h"
#include "interop/route.h"
#include "interop/vulkan.h"
#include "platform/files.h"
#include "platform/process.h"

namespace afield::interop {
namespace {

constexpr auto kOpaqueFd = "cl_khr_external_memory_opaque_fd";
constexpr auto kAcquire = "clEnqueueAcquireExternalMemObjectsKHR";
constexpr auto kRelease = "clEnqueueReleaseExternalMemObjectsKHR";

Handover handover(const cl::Context& context, const char* name) {
  void* found = clGetExtensionFunctionAddressForPlatform(context.device().platform->id, name);
  if (found == nullptr) throw Error(std::string("the OpenCL driver has no ") + name);
  return reinterpret_cast<Handover>(found);
}

/// `create` makes a buffer or an image, from its properties.
template <class Create>
cl::MemHandle importToCl(const ExportedMemory& memory, const Create& create) {
  const int descriptor = memory.descriptor();
  const std::array<cl_mem_properties, 3> properties{CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR,
                                                    static_cast<cl_mem_properties>(descriptor), 0};
  cl_int status = CL_SUCCESS;
  cl::MemHandle handle(create(properties.data(), &status));
  if (status != CL_SUCCESS) platform::closeDescriptor(descriptor);
  cl::check(status, "import Vulkan's memory");
  return handle;
}

gl::Handle<gl::Kind::MemoryObject> importToGl(const ExportedMemory& memory) {
  auto imported = gl::create<gl::Kind::MemoryObject>(glCreateMemoryObjectsEXT);
  glImportMemoryFdEXT(imported.get(), memory.bytes(), GL_HANDLE_TYPE_OPAQUE_FD_EXT,
                      memory.descriptor());
  return imported;
}

/// Holds the memory, and is a base only so that it is freed after both of its importers.
struct Exporter {
  ExportedMemory exported;
};

class ImportedStaging final : Exporter, public DeviceStaging {
 public:
  ImportedStaging(const cl::Context& context, const Vulkan& vulkan, size_t bytes)
      : Exporter{{vulkan, bytes}},
        DeviceStaging(bytes, handover(context, kAcquire), handover(context, kRelease)) {
    memory_ = importToCl(exported, [&](const cl_mem_properties* properties, cl_int* status) {
      return clCreateBufferWithProperties(context.get(), properties, CL_MEM_READ_WRITE,
                                          exported.bytes(), nullptr, status);
    });
    imported_ = importToGl(exported);
    glNamedBufferStorageMemEXT(buffer_.get(), static_cast<GLsizeiptr>(bytes), imported_.get(), 0);
    gl::checkMemory("a buffer to share");
  }
  ~ImportedStaging() override { awaitCl(); }

 private:
  gl::Handle<gl::Kind::MemoryObject> imported_;
};

/// Each importer has a reference of its own to the memory, so either may outlive this.
class ImportedImage final : public SharedImage {
 public:
  ImportedImage(const cl::ContextPtr& context, const ExportedMemory& memory, gl::Texture& texture)
      : SharedImage(imageIn(context, memory, texture)),
        acquire_(handover(*context, kAcquire)),
        release_(handover(*context, kRelease)) {
    gl::checkMemory("a texture to share");
    auto storage = gl::create<gl::Kind::Texture>(glCreateTextures, GL_TEXTURE_2D);
    glTextureStorageMem2DEXT(storage.get(), 1, texture.format().internal, texture.width(),
                             texture.height(), importToGl(memory).get(), 0);
    if (glGetError() != GL_NO_ERROR) throw Error("OpenGL could not import Vulkan's memory");
    texture.moveInto(std::move(storage));
  }

 private:
  static cl::Image::Ptr imageIn(const cl::ContextPtr& context, const ExportedMemory& memory,
                                const gl::Texture& texture) {
    const cl::ImageFormat named = cl::ImageFormat::named(texture.format().name);
    const cl_image_format format{named.order, named.type};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = texture.width();
    shape.image_height = texture.height();
    return std::make_shared<cl::Image>(
        context, importToCl(memory, [&](const cl_mem_properties* properties, cl_int* status) {
          return clCreateImageWithProperties(context->get(), properties, CL_MEM_READ_WRITE, &format,
                                             &shape, nullptr, status);
        }));
  }

  // By the host. A shared semaphore saves little, and is suspected of giving kernels old pixels.
  void followGl(cl::Queue& /*queue*/) override { gl::finish(); }
  void acquire(cl::Queue& queue) override {
    cl_mem memory = image()->get();
    cl::check(acquire_(queue.get(), 1, &memory, 0, nullptr, nullptr), "take a texture from OpenGL");
  }
  cl::Event release(cl::Queue& queue) override {
    cl_mem memory = image()->get();
    cl::Event done;
    cl::check(release_(queue.get(), 1, &memory, 0, nullptr, done.out()),
              "hand a texture to OpenGL");
    return done;
  }

  Handover acquire_;
  Handover release_;
};

OpenRoute openExternalMemory(const cl::ContextPtr& context) {
  const cl::Device& device = context->device();
  if (!device.has(kOpaqueFd)) throw Error(device.name + " does not have " + kOpaqueFd);
  if (platform::loadFunction(platform::Library::OpenCl, "clCreateBufferWithProperties") == nullptr)
    throw Error("this machine's OpenCL loader is older than version 3.0");
  if (GLAD_GL_EXT_memory_object_fd == 0) {
    throw Error(gl::device().renderer + " does not have GL_EXT_memory_object_fd");
  }
  DeviceUuid uuid{};
  glGetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, uuid.data());
  if (device.has("cl_khr_device_uuid") &&
      uuid != cl::info<DeviceUuid>(clGetDeviceInfo, device.id, CL_DEVICE_UUID_KHR)) {
    throw Error("OpenCL and OpenGL are on different devices");
  }
  const Vulkan& vulkan = Vulkan::on(uuid);
  OpenRoute route{[context, &vulkan](size_t bytes) {
    return std::make_shared<ImportedStaging>(*context, vulkan, bytes);
  }};
  // Nothing tells an importer an image's layout. NVIDIA's three drivers agree on it.
  if (!device.vendor.starts_with("NVIDIA")) return route;
  route.shareTexture = [context, &vulkan](gl::Texture& texture) {
    const ExportedMemory memory(vulkan, vulkan.imageBytes(texture.width(), texture.height(),
                                                          texture.format().pixelBytes()));
    return std::make_unique<ImportedImage>(context, memory, texture);
  };
  return route;
}

}  // namespace

Route externalMemoryRoute() {
  return {"external-memory", openExternalMemory};
}

}  // namespace afield::interop
