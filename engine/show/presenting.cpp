// The half of the display that draws: the picture, through its outputs, into each window.
#include <algorithm>
#include <cmath>

#include "gl/context.h"
#include "picture/pool.h"
#include "show/display.h"

namespace afield::show {
namespace {

/// The largest centred rectangle of the picture's shape.
gl::Rect letterbox(const gl::Texture& picture, window::Size size) {
  const double scale = std::min(1.0 * size[0] / picture.width(), 1.0 * size[1] / picture.height());
  const int width = std::max(1, static_cast<int>(std::lround(picture.width() * scale)));
  const int height = std::max(1, static_cast<int>(std::lround(picture.height() * scale)));
  return {(size[0] - width) / 2, (size[1] - height) / 2, width, height};
}

Pin pinOn(gl::Rect place, window::Size size) {
  Pin pin;
  for (glm::dvec2& corner : pin.corners) {
    corner = {(place.x + corner.x * place.width) / size[0],
              (place.y + corner.y * place.height) / size[1]};
  }
  return pin;
}

}  // namespace

void Display::setFading(picture::TexturePtr last, float share) {
  fading_ = std::move(last);
  fadingShare_ = share;
  if (!fading_) faded_.reset();
}

gl::Texture& Display::faded(gl::Texture& picture) {
  if (!fading_) return picture;
  if (!faded_) faded_ = std::make_unique<gl::Texture>(1, 1, gl::Format::named("rgba8"));
  faded_->resize(picture.width(), picture.height());
  picture::Pass pass(*faded_);
  picture::Placing placing = picture::Placing::over(*faded_, std::nullopt);
  placing.gain = glm::vec4(glm::vec3(1 - fadingShare_), 1);
  pass.place(picture, placing);
  placing.blend = gl::Blend::Add;
  placing.gain = glm::vec4(glm::vec3(fadingShare_), 1);
  pass.place(*fading_, placing);
  return *faded_;
}

picture::TexturePtr Display::still(const window::MonitorKey& monitor, gl::Texture& picture,
                                   window::Size within) {
  const std::optional<int> number = window::findMonitor(monitor);
  const auto shown = std::ranges::find_if(screens_, [&](auto& it) { return it.monitor == number; });
  if (shown == screens_.end()) return nullptr;
  const window::Size size = shown->window->size();
  if (size[0] < 1 || size[1] < 1) return nullptr;
  const double scale = std::min({1.0, 1.0 * within[0] / size[0], 1.0 * within[1] / size[1]});
  const auto scaled = [&](int side) { return std::max(1, static_cast<int>(side * scale)); };
  picture::TexturePtr made =
      picture::takeTexture({scaled(size[0]), scaled(size[1])}, gl::Format::named("rgba8"));
  shown->fitted = pinOn(letterbox(picture, size), size);
  compose(*shown, *made, faded(picture), nullptr);
  return made;
}

picture::TexturePtr Display::preview(size_t output, gl::Texture& picture, window::Size size) {
  if (output >= projectors_.size()) return nullptr;
  picture::TexturePtr made = picture::takeTexture({size[0], size[1]}, gl::Format::named("rgba8"));
  compose({.outputs = {output}}, *made, picture, nullptr);
  return made;
}

/// In the picture's shape, and as sharp as the screens can show it.
gl::Texture& Display::testCard(const gl::Texture& picture) {
  const double longest = std::max(picture.width(), picture.height());
  const double wanted = std::max(reported_[1], 720) / static_cast<double>(picture.height());
  const double scale = std::min(wanted, kLargestSide / longest);
  const auto scaled = [&](int side) {
    return std::max(1, static_cast<int>(std::lround(side * scale)));
  };
  const gl::Rect all{0, 0, scaled(picture.width()), scaled(picture.height())};
  if (!testCard_ || testCard_->whole() != all) {
    testCard_ = std::make_unique<gl::Texture>(all.width, all.height, gl::Format::named("rgba8"));
    drawTestCard(*testCard_);
  }
  return *testCard_;
}

void Display::compose(const Screen& screen, gl::Texture& target, gl::Texture& picture,
                      gl::Texture* overlay) {
  picture::Pass pass(target, picture::View::of(target), picture::Color{0, 0, 0, 1});
  if (screen.outputs.empty()) drawPinned(pass, picture, screen.fitted, gl::Blend::None);
  for (const size_t output : screen.outputs) {
    Projector& projector = projectors_[output];
    projector.draw(pass, projector.output().testCard ? testCard(picture) : picture);
  }
  if (overlay == nullptr) return;
  const int top = target.height();
  pass.place(*overlay,
             {{0, top - overlay->height(), overlay->width(), overlay->height()}, gl::Blend::Alpha});
}

void Display::present(gl::Texture& drawn, bool waitForRefresh) {
  gl::Texture& picture = faded(drawn);
  // The leading window is last, and alone waits for the display.
  const Screen* first = leading();
  for (size_t i = screens_.size(); i-- > 0;) {
    Screen& shown = screens_[i];
    const window::Size size = shown.window->size();
    if (!shown.window->visible() || size[0] < 1 || size[1] < 1) continue;
    const gl::Rect all{0, 0, size[0], size[1]};
    shown.fitted = pinOn(letterbox(picture, size), size);
    if (!framebuffer_) framebuffer_ = std::make_unique<gl::Framebuffer>();
    picture.use(Access::Read);

    gl::Texture* ready = &picture;
    const bool overlaid = overlay_ && &shown == first;
    if (!shown.outputs.empty() || picture.whole() != all || overlaid) {
      if (!shown.staged)
        shown.staged = std::make_unique<gl::Texture>(1, 1, gl::Format::named("rgba8"));
      ready = shown.staged.get();
      ready->resize(size[0], size[1]);
      compose(shown, *ready, picture, overlaid ? overlay_.get() : nullptr);
    }
    copyToWindow(*shown.window, *ready, waitForRefresh && &shown == first);
    // A swap that came out cropped is replaced at once.
    if (shown.window->takeDamage()) copyToWindow(*shown.window, *ready, false);
  }
}

void Display::copyToWindow(window::Window& window, gl::Texture& picture, bool waitForRefresh) {
  const int width = picture.width();
  const int height = picture.height();
  const auto blitFrom = [&](GLuint framebuffer) {
    glBlitNamedFramebuffer(framebuffer, 0, 0, 0, width, height, 0, 0, width, height,
                           GL_COLOR_BUFFER_BIT, GL_NEAREST);
  };
  if (&window == gl::mainWindow()) {
    framebuffer_->bind(picture, Access::Read);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    // Mesa clips a blit to the size that the window had when it was last cleared or drawn in.
    glViewport(0, 0, width, height);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
    blitFrom(framebuffer_->name());
    return window.swap(waitForRefresh);
  }
  // A window cannot share with a headless context, so its pixels then go through the host.
  const bool shares = gl::mainWindow() != nullptr;
  if (shares) {
    glFinish();
  } else {
    pixels_.resize(size_t{4} * width * height);
    picture.read(pixels_.data(), GL_UNSIGNED_BYTE, 4, picture.whole());
  }
  gl::context().release();
  window.makeCurrent();
  glViewport(0, 0, width, height);
  if (shares) {
    // No framebuffer is shared, and this one must be deleted in the context that made it.
    GLuint source = 0;
    glCreateFramebuffers(1, &source);
    glNamedFramebufferTexture(source, GL_COLOR_ATTACHMENT0, picture.name(), 0);
    blitFrom(source);
    glDeleteFramebuffers(1, &source);
    glFinish();
  } else {
    glWindowPos2i(0, 0);
    glDrawPixels(width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels_.data());
  }
  window.swap(waitForRefresh);
  window.release();
  gl::context().makeCurrent();
}

}  // namespace afield::show
