// A word of the chain language, such as `rotate`: one GLSL function, whose signature says what it
// takes and where it stands in a chain. docs/pictures/chains.md describes its file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/source.h"
#include "params/value.h"

namespace afield::picture {

struct Word {
  /// What a parameter takes, or what the function returns.
  enum class Type : uint8_t {
    Number,         ///< float, vec2 or vec3
    Whole,          ///< int
    Timed,          ///< a float that arrives multiplied by the time
    Straight,       ///< vec4: a colour with straight alpha
    Premultiplied,  ///< a colour multiplied by its alpha
    AsIs,           ///< straight, unless any colour in the step is premultiplied
    Stored,         ///< sampler2D: a picture that was drawn first, premultiplied and mipmapped
    Function,       ///< a picture that glsl() reads at positions of its own
    Position,       ///< `vec2 uv`
    OwnSize,        ///< `vec2 _own`: the size of the picture that the word is called on
    Count,          ///< `int _count`: how many arguments its array was given
  };

  struct Parameter {
    std::string name;
    Type type = Type::Number;
    int size = 1;                      ///< of a vector
    int length = 0;                    ///< of an array, which takes all the remaining arguments
    std::optional<params::Spec> spec;  ///< its default and its choices
    std::string through;               ///< a word that a Stored picture first passes through
    int reads = 1;                     ///< at how many positions a Function is read

    bool isColor() const { return type >= Type::Straight && type <= Type::Function; }
  };

  static constexpr size_t kMaxParameters = 16;

  /// From the file NAME.glsl. Throws BuildError, on its line, for one that has not the form.
  static std::shared_ptr<const Word> read(const std::string& path);
  /// Only its name, its doc and its parameters, which is quick as no include is read.
  static Word outlineOf(const std::string& path);
  /// What glsl() makes of an expression. Its parameters follow a first one, for the position.
  static std::shared_ptr<const Word> ofExpression(const std::string& expression,
                                                  std::vector<Parameter> parameters,
                                                  const Location& where);

  /// A source begins a chain. Any other word is called on a picture, which is its first argument.
  bool isSource() const { return parameters[0].type == Type::Position && !isGeometry(); }
  /// It returns where its picture is to be read, and with a third number, how opaque it is there.
  bool isGeometry() const { return returns == Type::Number; }
  /// Whether the caller gives this parameter, after the first.
  bool isGiven(size_t index) const;
  /// Its parameters as Python would write them, such as "angle=10, speed=0".
  std::string signature() const;

  std::string name;
  std::string doc;
  std::vector<Parameter> parameters;
  Type returns = Type::Straight;
  int returnSize = 4;
  bool readsTime = false;
  /// Its text, in which its own names have a prefix that comes from that text.
  Expanded source;
  std::string function;  ///< its name there
  std::string outline;   ///< the same for two versions of a file that differ only in their numbers
  bool isExpression = false;
};

using WordPtr = std::shared_ptr<const Word>;

}  // namespace afield::picture
