// The walk through the tree. batch.cpp has its fast path for many small meshes.
#include "scene/painter.h"

#include <algorithm>
#include <deque>
#include <glm/gtc/type_ptr.hpp>

#include "core/messages.h"
#include "scene/shader.h"

namespace afield::scene {
namespace {

constexpr int kMaxTreeDepth = 256;

size_t openPainters = 0;

void setMatrix(Uniform& uniform, const glm::mat4& matrix) {
  const glm::dmat4 wide(matrix);
  uniform.set({glm::value_ptr(wide), 16});
}

void noteValues(LastDraw& last, std::span<const Node::Binding> values) {
  last.wasPass = true;
  last.values.resize(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const auto& [id, value] = values[i];
    LastDraw::Value& noted = last.values[i];
    noted.id = id;
    noted.numbers.set(value.numbers, value.rows);
    noted.texture = value.picture ? value.picture->held() : nullptr;
    noted.picture.reset();
    if (value.picture && !noted.texture) noted.picture = value.picture;
  }
}

}  // namespace

/// Puts a node's settings in force, for it and what lies below it.
class Painter::Scope {
 public:
  explicit Scope(Painter& painter)
      : painter_(painter), outer_(painter.style_), inputs_(painter.pass_.inputs()) {
    ++painter_.depth_;
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  ~Scope() {
    painter_.style_ = outer_;
    --painter_.depth_;
  }

  void enter(Node& node) {
    if (painter_.depth_ > kMaxTreeDepth) throw Error("nodes are attached more than 256 deep");
    Style& style = painter_.style_;
    if (Shader* shader = node.asShader()) style.shader = shader;
    style.blend = node.blend.value_or(style.blend);
    style.depthTest = node.depthTest.value_or(style.depthTest);
    if (node.transform) {
      model_ = style.model != nullptr ? *style.model * *node.transform : *node.transform;
      style.model = &model_;
      style.modelStamp = ++painter_.models_;
    }
    picture::Inputs& inputs = painter_.pass_.inputs();
    for (const Node::Binding& binding : node.uniforms()) inputs.set(binding.id, binding.value);
    for (const Attachment* attachment : node.attachments()) {
      if (attachment->picture) inputs.attach(painter_.pass_.textureOf(*attachment->picture));
    }
  }

 private:
  Painter& painter_;
  Style outer_;
  picture::Inputs::Scope inputs_;
  glm::mat4 model_;
};

Painter::Given& Painter::nextGiven() {
  static auto& all = *new std::deque<Given>;  // one for each painter that is open inside another
  if (openPainters == all.size()) all.emplace_back();
  return all[openPainters++];
}

void Painter::checkIdle() {
  if (picture::Pass::anyOpen())
    throw Error("the scene cannot be changed or drawn while it is being drawn");
}

Painter::Painter(gl::Texture& target, const View& view, std::optional<Color> clear, int samples)
    : pass_(target, view, clear, samples), given_(nextGiven()), view_(view) {
  for (const gl::NamedUniform* each :
       {&given_.projection, &given_.view, &given_.model, &given_.pointSize}) {
    pass_.inputs().set(each->id, each->value);
  }
}

Painter::~Painter() {
  lines().clear();
  --openPainters;
}

void Painter::draw(Node& root, const Wanted& wanted) {
  root_ = &root;
  visit(root, nullptr, wanted ? &wanted : nullptr);
  lines().flush();
  pass_.settle();
}

void Painter::draw(Shader& shader, Node& mesh, std::span<const Node::Binding> values) {
  Scope scope(*this);
  style_.blend = Blend::None;
  scope.enter(shader);
  for (const Node::Binding& binding : values) pass_.inputs().set(binding.id, binding.value);
  mesh.paint(*this);
  noteValues(shader.lastDraw, values);
}

void Painter::draw(Node& root, std::span<const Attachment* const> links, const Dress* dress) {
  // What afield itself attached, such as a model's meshes, is blamed on the link above it.
  const Attachment* blamed = links.front();
  for (const Attachment* link : links) {
    if (!link->run->box().name.empty()) blamed = link;
  }
  try {
    Scope scope(*this);
    if (dress != nullptr) scope.enter(*dress->shader);
    style_.link = blamed;
    follow(root, links, dress);
  } catch (const Error& error) {
    report(error, *blamed);
  }
  lines().flush();
}

void Painter::follow(Node& node, std::span<const Attachment* const> links, const Dress* dress) {
  if (links.empty() && dress == nullptr) return visit(node, style_.link, nullptr);
  Scope scope(*this);
  scope.enter(node);
  if (!links.empty()) return follow(*links.front()->node, links.subspan(1), dress);
  style_.blend = dress->blend;
  style_.variant = dress->variant;
  if (dress->submit) style_.submit = &dress->submit;
  if (node.hasUncheckedNames()) node.checkNames(shader());
  node.paint(*this);
}

void Painter::checkDressed() const {
  if (style_.variant != nullptr || style_.link == nullptr) return;
  messages::post(messages::Level::Warning, style_.link->run->box().name,
                 {style_.link->site.location(),
                  "a mesh's material counts only in a world, with no shader above the mesh"});
}

void Painter::visit(Node& node, const Attachment* link, const Wanted* wanted) {
  if (!node.visible) return;
  if (node.asPath() == nullptr) lines().flush();
  Scope scope(*this);
  scope.enter(node);
  style_.link = link;
  if (node.hasUncheckedNames()) node.checkNames(shader());
  node.paint(*this);
  std::span<const Attachment* const> children = node.attachments();
  const Run* lastRun = nullptr;
  while (!children.empty()) {
    const Batch batch = wanted != nullptr ? Batch{.length = children.size()} : findBatch(children);
    const auto run = children.first(batch.length);
    children = children.subspan(batch.length);
    if (drawBatch(run, batch)) continue;
    for (const Attachment* child : run) {
      // When a box's turn comes, `wanted` may read or draw on the target.
      if (wanted != nullptr && std::exchange(lastRun, child->run.get()) != child->run.get())
        lines().flush();
      if (child->node) visitChild(*child, wanted);
    }
  }
}

void Painter::visitChild(const Attachment& child, const Wanted* wanted) {
  try {
    if (wanted == nullptr || (*wanted)(child, pass_)) visit(*child.node, &child, nullptr);
  } catch (const Error& error) {
    report(error, child);
  }
}

void Painter::report(const Error& error, const Attachment& link) {
  const Location where = error.where().file.empty() ? link.site.location() : error.where();
  messages::post(messages::Level::Fault, link.run->box().name, {where, error.message()});
  pass_.forgetState();
}

Shader& Painter::shader() const {
  return style_.shader != nullptr ? *style_.shader : Shader::fallback();
}

picture::Author Painter::authorOf(size_t vertices) const {
  constexpr size_t kMostRepeatedVertices = 8192;
  const Attachment* link = style_.link;
  return {.pass = "the shader",
          .source = &shader().fragment(),
          .run = link != nullptr ? link->run.get() : nullptr,
          .site = link != nullptr ? link->site : Site{},
          .dropsNans = style_.variant != nullptr,
          .isCostly = vertices > kMostRepeatedVertices};
}

glm::dmat4 Painter::toClip() const {
  const glm::dmat4 both = glm::dmat4(view_.projection) * glm::dmat4(view_.camera);
  return style_.model != nullptr ? both * glm::dmat4(*style_.model) : both;
}

void Painter::setMatrices(const Shader& shader, bool flat) {
  const std::tuple wanted(flat, style_.modelStamp, shader.usesModelMatrix(),
                          shader.usesFixedMatrices());
  if (matrices_ == wanted) return;
  matrices_ = wanted;
  const glm::mat4 identity(1);
  const glm::mat4& projection = flat ? identity : view_.projection;
  const glm::mat4& camera = flat ? identity : view_.camera;
  const glm::mat4& model = flat || style_.model == nullptr ? identity : *style_.model;
  const glm::mat4 both = camera * model;
  setMatrix(given_.projection.value, projection);
  setMatrix(given_.model.value, model);
  // Field's shaders know nothing of a model matrix, and should be moved all the same.
  setMatrix(given_.view.value, shader.usesModelMatrix() ? camera : both);
  if (!shader.usesFixedMatrices()) return;
  glMatrixMode(GL_PROJECTION);
  glLoadMatrixf(glm::value_ptr(projection));
  glMatrixMode(GL_MODELVIEW);
  glLoadMatrixf(glm::value_ptr(both));
}

void Painter::noteState(Shader& shader, Linked& linked, bool depthTest) const {
  LastDraw& last = shader.lastDraw;
  last.size = {view_.width, view_.height};
  last.projection = view_.projection;
  last.camera = view_.camera;
  last.root = root_ != nullptr ? root_->weak_from_this() : std::weak_ptr<Node>();
  last.wasPass = false;
  gl::DrawState& state = shader.drawState();
  state.target = &pass_.target().format();
  state.blend = style_.blend;
  state.depthTest = depthTest;
  state.samplers.clear();
  for (const Linked::Slot& slot : linked.slots()) {
    const int end = slot.isSampler() ? std::min(slot.unit + slot.count, picture::Pass::kUnits) : 0;
    for (int unit = slot.unit; unit < end; ++unit) {
      const auto [texture, sampler, rectangle] = pass_.sampled(unit);
      gl::DrawState::Sampled& noted = state.samplers.emplace_back();
      if (texture == nullptr) continue;
      noted = {&texture->format(), texture->filter(), texture->wrap(),
               texture->width(),   texture->height(), rectangle};
    }
  }
}

void Painter::prepare(bool flat, float pointSize, Linked* variant) {
  Shader& shader = this->shader();
  if (variant == nullptr) variant = style_.variant;
  Linked& linked = variant != nullptr ? *variant : shader.linked();
  const bool depthTest = style_.depthTest && !flat;
  pass_.findTextures(linked);
  if (!pass_.uses(linked)) {
    shader.readControls();
    if (style_.variant == nullptr) noteState(shader, linked, depthTest);
    if (shader.usesFixedMatrices()) matrices_.reset();  // a pass in between may have set GL's own
  }
  setMatrices(shader, flat);
  given_.pointSize.value.set(std::array{1.0 * pointSize});
  pass_.use(linked, style_.blend, depthTest);
}

}  // namespace afield::scene
