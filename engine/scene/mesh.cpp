#include "scene/mesh.h"

#include <fmt/core.h>

#include <algorithm>

#include "gl/context.h"
#include "scene/painter.h"

namespace afield::scene {
namespace {

void checkCount(size_t count, const char* what) {
  if (count <= Mesh::kMaxCount) return;
  throw ArgumentError(fmt::format("{} {} pass a mesh's limit of {}", count, what, Mesh::kMaxCount));
}

[[noreturn]] void failIndex(int64_t index, size_t vertices) {
  throw ArgumentError(fmt::format("a face has the index {}, and the mesh has {} {}", index,
                                  vertices, vertices == 1 ? "vertex" : "vertices"));
}

}  // namespace

Mesh::Mesh(Shape shape, size_t count) : shape_(shape), vertices_(count) {
  checkCount(count, "vertices");
}

std::shared_ptr<Mesh> Mesh::fullscreen() {
  auto mesh = std::make_shared<Mesh>(Shape::Quads);
  mesh->flat_ = true;
  mesh->addVertices(std::array<float, 8>{-1, -1, 1, -1, 1, 1, -1, 1}, 2);
  mesh->write(8, 0, std::array<float, 8>{0, 0, 1, 0, 1, 1, 0, 1}, 2);
  return mesh;
}

void Mesh::checkAttribute(int id, int width) {
  if (id < 0 || id >= kAttributes) {
    throw ArgumentError(fmt::format("an attribute's id is from 0 to 15, not {}", id));
  }
  if (width < 1 || width > 4) {
    throw ArgumentError(fmt::format("an attribute has 1 to 4 dimensions, not {}", width));
  }
}

Attribute& Mesh::attribute(int id) {
  const auto found = std::ranges::find(attributes_, id, &std::pair<int, Attribute>::first);
  return found != attributes_.end() ? found->second
                                    : attributes_.emplace_back(id, Attribute()).second;
}

bool Mesh::has(int id) const {
  return std::ranges::any_of(
      attributes_, [id](const auto& it) { return it.first == id && it.second.width() > 0; });
}

bool Mesh::hasPerInstance(int id) const {
  return hasPerInstance_ && std::ranges::any_of(attributes_, [id](const auto& it) {
           return it.first == id && it.second.width() > 0 && it.second.perInstance;
         });
}

const Mesh::Extent* Mesh::extent() const {
  return extent_ && !hasShared_ && !hasPerInstance_ ? &*extent_ : nullptr;
}

size_t Mesh::instances() const {
  if (instances_) return *instances_;
  std::optional<size_t> most;
  for (const auto& [id, attribute] : attributes_) {
    if (attribute.perInstance) most = std::max(most.value_or(0), attribute.filled());
  }
  return most.value_or(1);
}

void Mesh::setInstances(std::optional<size_t> count) {
  checkCount(count.value_or(0), "instances");
  instances_ = count;
  changed();
}

size_t Mesh::countOf(const Attribute& attribute) const {
  return attribute.perInstance ? instances() : vertices_;
}

void Mesh::changed() {
  settled_ = false;
  // A kernel that holds one of the buffers may run before the next draw.
  if (hasShared_ && opened_ == 0) {
    for (auto& [id, attribute] : attributes_) {
      if (attribute.isShared()) attribute.settle(countOf(attribute), id == 0 ? 1 : 0);
    }
  }
}

void Mesh::open() {
  if (opened_++ > 0) return;
  vertices_ = 0;
  extent_.reset();
  indices_.clear();
  verticesNeeded_ = 0;
  indicesChanged_ = true;
  for (auto& [id, attribute] : attributes_) {
    if (!attribute.perInstance) attribute.clear();
  }
  changed();
}

void Mesh::close(bool check) {
  if (opened_ == 0 || --opened_ > 0) return;
  changed();
  if (!check) return;
  checkFaces();
  if (const auto each = static_cast<size_t>(shape_); indices_.size() % each != 0) {
    throw ArgumentError(fmt::format("the mesh has {} indices, and each of its faces takes {}",
                                    indices_.size(), each));
  }
  for (const auto& [id, attribute] : attributes_) {
    if (attribute.perInstance || attribute.filled() <= vertices_) continue;
    throw ArgumentError(fmt::format("attribute {} has values for {} vertices, and the mesh has {}",
                                    id, attribute.filled(), vertices_));
  }
}

void Mesh::checkFaces() const {
  if (verticesNeeded_ > vertices_) failIndex(static_cast<int64_t>(verticesNeeded_) - 1, vertices_);
}

size_t Mesh::addVertices(std::span<const float> positions, int width) {
  const size_t first = vertices_;
  write(0, first, positions, width);
  return first;
}

void Mesh::setVertices(std::span<const float> positions, int width) {
  checkAttribute(0, width);
  const size_t count = positions.size() / width;
  checkCount(count, "vertices");
  extent_.reset();
  attribute(0).clear();
  attribute(0).write(0, positions, width);
  vertices_ = count;
  changed();
}

void Mesh::addIndices(std::span<const int64_t> indices) {
  checkCount(indices_.size() + indices.size(), "indices");
  extent_.reset();
  if (indices.empty()) return;
  const auto [least, most] = std::ranges::minmax(indices);
  if (least < 0) failIndex(least, vertices_);
  if (static_cast<size_t>(most) >= (opened_ > 0 ? kMaxCount : vertices_))
    failIndex(most, vertices_);
  indices_.insert(indices_.end(), indices.begin(), indices.end());
  verticesNeeded_ = std::max(verticesNeeded_, static_cast<size_t>(most) + 1);
  indicesChanged_ = true;
  settled_ = false;
}

void Mesh::setIndices(std::span<const int64_t> indices) {
  const size_t old = indices_.size();
  addIndices(indices);  // first, so that a bad one leaves the old faces
  indices_.erase(indices_.begin(), indices_.begin() + static_cast<ptrdiff_t>(old));
  verticesNeeded_ = indices_.empty() ? 0 : std::ranges::max(indices_) + size_t{1};
  indicesChanged_ = true;
  settled_ = false;
}

void Mesh::write(int id, size_t at, std::span<const float> numbers, int width, bool perInstance) {
  checkAttribute(id, width);
  const size_t end = at + numbers.size() / width;
  checkCount(end, perInstance ? "instances" : "vertices");
  if (id == 0 && perInstance) throw ArgumentError("attribute 0, the position, is per vertex");
  if (id != 0 && !perInstance && opened_ == 0 && end > vertices_) {
    throw ArgumentError(fmt::format(
        "attribute {} is given values for {} vertices, and the mesh has {}", id, end, vertices_));
  }
  Attribute& target = attribute(id);
  if (perInstance && at == 0) target.clear();  // so that their number can fall
  target.perInstance = perInstance;
  hasPerInstance_ |= perInstance;
  target.write(at, numbers, width);
  if (id == 0) extent_.reset();
  if (id == 0) vertices_ = std::max(vertices_, end);
  changed();
}

std::pair<std::vector<float>, int> Mesh::read(int id) {
  checkAttribute(id, 1);
  Attribute& source = attribute(id);
  if (source.width() == 0) {
    if (id != 0) throw ArgumentError(fmt::format("the mesh has no attribute {}", id));
    return {std::vector<float>(vertices_ * 3), 3};
  }
  source.settle(countOf(source), id == 0 ? 1 : 0);
  return {source.read(countOf(source)), source.width()};
}

std::vector<Mesh::Stored> Mesh::stored() {
  std::vector<Stored> found;
  for (auto& [id, source] : attributes_) {
    const size_t count = countOf(source);
    if (source.width() == 0 || count == 0) continue;
    source.settle(count, id == 0 ? 1 : 0);
    found.push_back({id, source.width(), source.perInstance, count, source.buffer()});
  }
  return found;
}

std::shared_ptr<gl::Buffer> Mesh::sharedBuffer(int id) {
  checkAttribute(id, 4);
  Attribute& source = attribute(id);
  if (countOf(source) == 0) {
    throw ArgumentError("the mesh has no vertices yet: give it some, as in pointContainer(1000)");
  }
  if (!source.isShared()) settled_ = false;
  hasShared_ = true;
  return source.share(countOf(source), id == 0 ? 1 : 0);
}

void Mesh::uploadIndices() {
  const bool quads = shape_ == Shape::Quads;
  // Quads that have no faces take their indices from the number of vertices.
  if (!std::exchange(indicesChanged_, quads && indices_.empty())) return;
  static std::vector<uint32_t> triangles;
  triangles.clear();
  const size_t corners = !quads ? 0 : indices_.empty() ? vertices_ : indices_.size();
  for (uint32_t first = 0; first + 4 <= corners; first += 4) {
    for (const uint32_t corner : {0, 1, 2, 0, 2, 3}) {
      triangles.push_back(indices_.empty() ? first + corner : indices_[first + corner]);
    }
  }
  const std::vector<uint32_t>& drawn = quads ? triangles : indices_;
  drawnIndices_ = static_cast<GLsizei>(drawn.size());
  const size_t bytes = drawn.size() * sizeof(uint32_t);
  if (bytes == 0) return;
  if (elements_ && bytes <= elements_->size()) return elements_->write(drawn.data(), bytes);
  elements_ = std::make_unique<gl::Buffer>(bytes, drawn.data());
  glVertexArrayElementBuffer(array_.get(), elements_->name());
}

void Mesh::settle() {
  checkFaces();
  if (!array_) array_ = gl::create<gl::Kind::VertexArray>(glCreateVertexArrays);
  if (attribute(0).width() == 0) attribute(0).write(0, std::array<float, 3>{}, 3);
  for (auto& [id, attribute] : attributes_) {
    attribute.settle(countOf(attribute), id == 0 ? 1 : 0);
    if (attribute.width() == 0) {
      glDisableVertexArrayAttrib(array_.get(), id);
      continue;
    }
    glEnableVertexArrayAttrib(array_.get(), id);
    glVertexArrayAttribFormat(array_.get(), id, attribute.width(), GL_FLOAT, GL_FALSE, 0);
    glVertexArrayVertexBuffer(array_.get(), id, attribute.buffer()->name(), 0,
                              attribute.width() * static_cast<GLsizei>(sizeof(float)));
    glVertexArrayBindingDivisor(array_.get(), id, attribute.perInstance ? 1 : 0);
  }
  uploadIndices();
  drawnInstances_ = static_cast<GLsizei>(instances());
  settled_ = true;
}

bool Mesh::isSmallAndPlain() {
  constexpr size_t kSmall = 1024;
  if (!visible || blend || depthTest || material || flat_ || hasShared_ || hasPerInstance_ ||
      vertices_ == 0 || vertices_ > kSmall || verticesNeeded_ > vertices_ ||
      !attachments().empty()) {
    return false;
  }
  if (!settled_) settle();
  return true;
}

void Mesh::paint(Painter& painter) {
  if (material) painter.checkDressed();
  if (vertices_ == 0) return;
  if (!settled_) settle();
  if (hasShared_) {
    for (auto& [id, attribute] : attributes_) {
      if (attribute.isShared()) attribute.buffer()->use(Access::Read);
    }
    painter.pass().forgetState();
  }
  painter.prepare(flat_, pointSize);
  painter.submit(vertices_ * drawnInstances_, [this] { submit(); });
}

void Mesh::submit(GLuint row) const {
  GLenum mode = shape_ == Shape::Points ? GL_POINTS : GL_TRIANGLES;
  if (shape_ == Shape::Lines) {
    mode = GL_LINES;
    glLineWidth(lineWidth);
  }
  glBindVertexArray(array_.get());
  if (drawnIndices_ > 0) {
    glDrawElementsInstancedBaseInstance(mode, drawnIndices_, GL_UNSIGNED_INT, nullptr,
                                        drawnInstances_, row);
  } else if (shape_ != Shape::Quads) {
    glDrawArraysInstancedBaseInstance(mode, 0, static_cast<GLsizei>(vertices_), drawnInstances_,
                                      row);
  }
}

void Mesh::submitVertices() const {
  glBindVertexArray(array_.get());
  glDrawArraysInstanced(GL_POINTS, 0, static_cast<GLsizei>(vertices_), drawnInstances_);
}

AttributeWriter::AttributeWriter(std::shared_ptr<Mesh> mesh, int id, int width, bool perInstance)
    : mesh_(std::move(mesh)), id_(id), width_(width), perInstance_(perInstance) {
  Mesh::checkAttribute(id, width);
}

void AttributeWriter::put(std::span<const float> numbers) {
  const auto width = static_cast<size_t>(width_);
  while (!numbers.empty()) {
    const size_t begun = written_ % width;
    size_t taken = numbers.size() - numbers.size() % width;
    std::span<const float> elements = numbers.first(taken);
    if (begun > 0 || taken == 0) {
      // An unfinished element is written as it stands, and again as it grows.
      if (begun == 0) partial_ = {};
      taken = std::min(numbers.size(), width - begun);
      std::copy_n(numbers.begin(), taken, partial_.begin() + static_cast<ptrdiff_t>(begun));
      elements = std::span(partial_).first(width);
    }
    mesh_->write(id_, written_ / width, elements, width_, perInstance_);
    written_ += taken;
    numbers = numbers.subspan(taken);
  }
}

}  // namespace afield::scene
