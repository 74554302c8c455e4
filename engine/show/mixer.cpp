#include "show/mixer.h"

#include <algorithm>

#include "gl/program.h"
#include "picture/pool.h"

namespace afield::show {
namespace {

using picture::Pass;
using picture::Placing;
using picture::TexturePtr;
using scene::Attachment;

/// Keeps what the texture holds, unless the model's size or format has changed.
gl::Texture& like(TexturePtr& texture, const gl::Texture& model) {
  if (!texture || texture->whole() != model.whole() || &texture->format() != &model.format()) {
    texture = picture::takeTextureLike(model);
    texture->clear();
  }
  return *texture;
}

/// From 0 to `most`. What is not a number counts as 0.
float within(float number, float most) {
  return number > 0 ? std::min(number, most) : 0;
}

void dissolve(gl::Texture& target, gl::Texture& from, gl::Texture& to, float along) {
  const gl::Program& program = gl::Program::shipped({"pass/cover.vert", "pass/dissolve.frag"});
  const std::array textures{picture::Sampled{&from}, picture::Sampled{&to}};
  Pass(target).cover(target.whole(), gl::Blend::None, textures, [&] {
    program.use();
    glUniform1f(0, along);
  });
}

}  // namespace

Mixer::Entry* Mixer::find(std::string_view name) {
  const auto found =
      std::ranges::find_if(layers_, [&](const Entry& entry) { return entry.layer.name == name; });
  return found != layers_.end() ? &*found : nullptr;
}

void Mixer::setLayers(std::vector<Layer> layers, std::vector<Mix> mixes) {
  for (Mix& mix : mixes) {
    if (mix.opacities.size() != layers.size() || within(mix.weight, 1) == 0)
      throw ArgumentError("a mix has a weight above 0, and an opacity for each layer");
    for (float& opacity : mix.opacities) opacity = within(opacity, 1);
  }
  mixes_ = std::move(mixes);
  std::vector<Entry> entries;
  for (Layer& layer : layers) {
    const Entry* old = find(layer.name);
    layer.opacity = within(layer.opacity, 1);
    entries.push_back({std::move(layer), old != nullptr ? old->texture : nullptr});
  }
  layers_ = std::move(entries);
}

std::vector<Layer> Mixer::layers() const {
  std::vector<Layer> layers;
  layers.reserve(layers_.size());
  for (const Entry& entry : layers_) layers.push_back(entry.layer);
  return layers;
}

void Mixer::setMaster(float level, bool frozen) {
  level_ = within(level, 1e4);
  frozen_ = frozen;
}

void Mixer::drawLayer(Entry& entry, const gl::Texture& base, const scene::View& view) {
  if (entry.drawn) return;
  if (entry.drawing) {
    throw Error("the layer " + entry.layer.name +
                " would be a part of itself. A box sees its own layer as _below");
  }
  struct Drawing {
    bool& flag;
    ~Drawing() { flag = false; }
  } const drawing{entry.drawing = true};
  const auto clear = clears_ ? std::optional(picture::Color{}) : std::nullopt;
  scene::Painter(like(entry.texture, base), view, clear)
      .draw(root_, [&](const Attachment& child, Pass& pass) {
        return child.run->box().layer == entry.layer.name && boxes_.arrive(child, pass);
      });
  entry.drawn = true;
}

void Mixer::stack(gl::Texture& target, gl::Texture& base, const Mix* mix) {
  Pass pass(target);
  pass.place(base, Placing::over(base, gl::Blend::None));
  for (size_t i = 0; i < layers_.size(); ++i) {
    const Entry& entry = layers_[i];
    const float opacity = mix != nullptr ? mix->opacities[i] : entry.layer.opacity;
    if (!entry.drawn || opacity == 0 || entry.texture->whole() != base.whole()) continue;
    Placing placing = Placing::over(base, entry.layer.blend);
    placing.gain = glm::vec4(opacity);
    pass.place(*entry.texture, placing);
  }
}

void Mixer::mix(gl::Texture& base) {
  if (mixes_.size() < 2) {
    stack(like(mixed_, base), base, nullptr);
  } else {
    TexturePtr mean = picture::takeTextureLike(base);
    const TexturePtr next = picture::takeTextureLike(base);
    stack(*mean, base, mixes_.data());
    float weight = mixes_[0].weight;
    for (size_t i = 1; i < mixes_.size(); ++i) {
      if (i > 1) std::swap(mean, mixed_);
      stack(*next, base, &mixes_[i]);
      weight += mixes_[i].weight;
      dissolve(like(mixed_, base), *mean, *next, mixes_[i].weight / weight);
    }
  }
  mixedIsCurrent_ = true;
}

void Mixer::draw(const TexturePtr& base, const scene::View& view,
                 std::optional<picture::Color> clear, bool watched) {
  const bool held = frozen_ && result_;
  clears_ = clear.has_value();
  if (held && !mixedIsCurrent_) mix(*base);
  if (held) mixed_->stretch(base->width(), base->height());
  for (Entry& entry : layers_) entry.drawn = false;

  const bool hasMaster = std::ranges::any_of(root_.attachments(), [&](const Attachment* child) {
    return isMaster(child->run->box().layer);
  });
  const auto beneath = [this](const Attachment& child, Pass& pass) {
    const std::string& layer = child.run->box().layer;
    return layer != kMaster && find(layer) == nullptr && boxes_.arrive(child, pass);
  };
  const bool sorts = watched || hasMaster || !layers_.empty();
  scene::Painter(*base, view, clear).draw(root_, sorts ? scene::Painter::Wanted(beneath) : nullptr);
  if (!held) {
    for (Entry& entry : layers_) {
      if (entry.layer.opacity > 0) drawLayer(entry, *base, view);
    }
    mixedIsCurrent_ = false;
    if (hasMaster || !layers_.empty()) mix(*base);
    if (hasMaster) {
      scene::Painter(*mixed_, view, {}).draw(root_, [this](const Attachment& child, Pass& pass) {
        return child.run->box().layer == kMaster && boxes_.arrive(child, pass);
      });
    }
  }

  result_ = mixedIsCurrent_ ? mixed_ : base;
  if (level_ == 1) return;
  Placing dimmed = Placing::over(*base, gl::Blend::None);
  dimmed.gain = {level_, level_, level_, 1};
  Pass(like(levelled_, *base)).place(*result_, dimmed);
  result_ = levelled_;
}

TexturePtr Mixer::layer(const std::string& name, const gl::Texture& base, const scene::View& view) {
  Entry* entry = find(name);
  if (entry == nullptr) return nullptr;
  drawLayer(*entry, base, view);
  return entry->texture;
}

gl::Texture* Mixer::lastDrawn(std::string_view name) {
  const Entry* entry = find(name);
  return entry != nullptr ? entry->texture.get() : nullptr;
}

bool Mixer::shows(std::string_view name) {
  const Entry* entry = find(name);
  return entry != nullptr && entry->layer.opacity > 0 && !frozen_;
}

}  // namespace afield::show
