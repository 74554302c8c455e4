// Geometry: vertices with numbered attributes, and the faces that join them.
#pragma once

#include <array>
#include <span>

#include "scene/attribute.h"
#include "scene/node.h"

namespace afield::scene {

class Mesh : public Node {
 public:
  /// Each is the number of indices in one of its faces.
  enum class Shape : uint8_t { Points = 1, Lines, Triangles, Quads };

  static constexpr int kAttributes = 16;
  static constexpr size_t kMaxCount = 100'000'000;  ///< of vertices, indices or instances

  /// A box round the vertices.
  struct Extent {
    glm::vec3 least;
    glm::vec3 most;
    bool isClosed = false;  ///< no back face can be seen from outside
  };

  /// It starts with `count` vertices at the origin.
  explicit Mesh(Shape shape, size_t count = 0);
  /// Covers the target, whatever the camera, with attribute 8 going from 0 to 1 across it.
  static std::shared_ptr<Mesh> fullscreen();

  Shape shape() const { return shape_; }
  size_t vertexCount() const { return vertices_; }
  const std::vector<uint32_t>& indices() const { return indices_; }
  /// Copies drawn: the number set, else that of the per-instance values, else one.
  size_t instances() const;
  void setInstances(std::optional<size_t> count);

  /// The outermost open() clears it. The outermost close() checks it, unless told not to, and
  /// throws ArgumentError.
  void open();
  void close(bool check = true);

  /// Returns the index of the first.
  size_t addVertices(std::span<const float> positions, int width);
  /// Replaces the positions, and keeps the faces and the other attributes.
  void setVertices(std::span<const float> positions, int width);
  /// Outside open() and close(), throws ArgumentError for an index past the last vertex.
  void addIndices(std::span<const int64_t> indices);
  void setIndices(std::span<const int64_t> indices);
  /// Writes elements of an attribute, from element `at`. Positions may add vertices.
  void write(int id, size_t at, std::span<const float> numbers, int width,
             bool perInstance = false);
  /// An attribute's elements, and how many floats each has.
  std::pair<std::vector<float>, int> read(int id);

  /// Where an attribute's elements lie on the device, until the mesh is next changed.
  struct Stored {
    int id;
    int width;
    bool perInstance;
    size_t count;
    gl::Buffer* buffer;
  };
  /// Every attribute that has elements.
  std::vector<Stored> stored();

  /// The attribute as packed float4s, for a kernel to read and write. It is made if missing, and
  /// from then on changes only where it is written.
  std::shared_ptr<gl::Buffer> sharedBuffer(int id);

  /// Whether the attribute has values, and whether it has them for each instance.
  bool has(int id) const;
  bool hasPerInstance(int id) const;
  /// Null unless it was given, and the mesh is still one copy of the same vertices and faces.
  const Extent* extent() const;
  void setExtent(const Extent& extent) { extent_ = extent; }

  static void checkAttribute(int id, int width);

  void paint(Painter& painter) override;
  Mesh* asMesh() override { return this; }
  /// Whether it can be drawn in a batch: by submit() alone, with nothing set for it but uniforms.
  bool isSmallAndPlain();
  /// The draw call. `row` is its row in a batch's table.
  void submit(GLuint row = 0) const;
  /// The same for each vertex of each instance, as a point.
  void submitVertices() const;

  float pointSize = 1;
  float lineWidth = 1;
  /// How a world lights it.
  std::shared_ptr<Node> material;

 private:
  Attribute& attribute(int id);
  size_t countOf(const Attribute& attribute) const;
  void checkFaces() const;
  void changed();
  void settle();
  void uploadIndices();

  Shape shape_;
  bool flat_ = false;
  int opened_ = 0;
  size_t vertices_ = 0;
  std::optional<size_t> instances_;
  std::vector<std::pair<int, Attribute>> attributes_;
  std::vector<uint32_t> indices_;
  std::optional<Extent> extent_;
  size_t verticesNeeded_ = 0;  ///< by the indices

  bool settled_ = false;
  bool hasShared_ = false;
  bool hasPerInstance_ = false;
  bool indicesChanged_ = true;
  gl::Handle<gl::Kind::VertexArray> array_;
  std::unique_ptr<gl::Buffer> elements_;
  GLsizei drawnIndices_ = 0;
  GLsizei drawnInstances_ = 1;
};

/// Fills an attribute in order, from numbers that may come a few at a time.
class AttributeWriter {
 public:
  AttributeWriter(std::shared_ptr<Mesh> mesh, int id, int width, bool perInstance);

  int width() const { return width_; }
  void put(std::span<const float> numbers);

 private:
  std::shared_ptr<Mesh> mesh_;
  int id_;
  int width_;
  bool perInstance_;
  size_t written_ = 0;  ///< floats
  std::array<float, 4> partial_{};
};

}  // namespace afield::scene
