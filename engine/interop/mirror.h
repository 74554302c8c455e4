// Lets kernels use a texture or a vertex buffer. Where the route cannot share it, each API has its
// own copy, and a write is carried over when the other next needs it. Either way, nobody acquires,
// releases or synchronises by hand.
#pragma once

#include <memory>

#include "cl/image.h"
#include "gl/buffer.h"
#include "gl/texture.h"
#include "interop/bridge.h"

namespace afield::interop {

/// The texture as an image, or the buffer as float4s. The result keeps it alive, and follows it
/// through any change of size.
std::shared_ptr<cl::Resource> resourceOf(const std::shared_ptr<gl::Texture>& texture,
                                         Bridge& bridge = Bridge::standard());
std::shared_ptr<cl::Resource> resourceOf(const std::shared_ptr<gl::Buffer>& buffer,
                                         Bridge& bridge = Bridge::standard());

/// Copy packed pixels, with no flip and no wait. They throw ArgumentError if the rectangle lies
/// outside the texture, or the buffer is smaller than it.
void copyBufferToTexture(cl::Resource& memory, gl::Texture& texture, gl::Rect rect,
                         Bridge& bridge = Bridge::standard());
void copyTextureToBuffer(gl::Texture& texture, cl::Resource& memory, gl::Rect rect,
                         Bridge& bridge = Bridge::standard());
/// From an image of the bridge's context, with the texture's size and its bytes for a pixel.
void copyImageToTexture(cl::Image& image, gl::Texture& texture,
                        Bridge& bridge = Bridge::standard());

}  // namespace afield::interop
