#include "gl/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/files.h"
#include "core/hash.h"
#include "core/live_numbers.h"
#include "gl/context.h"
#include "gl/glsl_scan.h"

namespace afield::gl {
namespace {

/// A driver's complaint. It names no file, since the same text can stand in several.
struct Refusal : std::exception {
  Refusal(size_t stage, std::string log) : stage(stage), log(std::move(log)) {}

  size_t stage;  ///< the last one, for a failure to link
  std::string log;
};

template <class Query, class Read>
std::string logOf(GLuint name, Query query, Read read) {
  GLint length = 0;
  query(name, GL_INFO_LOG_LENGTH, &length);
  std::string log(std::max(length, 1), '\0');
  read(name, static_cast<GLsizei>(log.size()), &length, log.data());
  log.resize(length);
  return log;
}

std::vector<Program::Variable> variablesOf(GLuint program, GLenum interface) {
  GLint count = 0;
  glGetProgramInterfaceiv(program, interface, GL_ACTIVE_RESOURCES, &count);
  std::vector<Program::Variable> variables;
  for (GLint i = 0; i < count; ++i) {
    constexpr std::array<GLenum, 4> kAsked = {GL_NAME_LENGTH, GL_TYPE, GL_ARRAY_SIZE, GL_LOCATION};
    std::array<GLint, 4> told{};
    glGetProgramResourceiv(program, interface, i, 4, kAsked.data(), 4, nullptr, told.data());
    std::string name(told[0], '\0');
    glGetProgramResourceName(program, interface, i, told[0], nullptr, name.data());
    name.pop_back();
    const bool isArray = name.ends_with("[0]");
    if (isArray) name.resize(name.size() - 3);
    if (told[3] < 0 && interface == GL_UNIFORM) continue;
    variables.push_back({std::move(name), static_cast<GLenum>(told[1]), told[2], told[3], isArray});
  }
  return variables;
}

GLenum stageOfFile(std::string_view file) {
  if (file.ends_with(".vert")) return GL_VERTEX_SHADER;
  return file.ends_with(".frag") ? GL_FRAGMENT_SHADER : GL_COMPUTE_SHADER;
}

/// One stage's text, with a uniform for each of its live numbers.
std::string withLiveUniforms(const std::string& text, size_t stage,
                             const std::vector<LiveNumbers::Number>& numbers) {
  std::string declarations;
  for (const LiveNumbers::Number& number : numbers) {
    const char* type = number.suffix == Literal::Suffix::Double ? "double" : "float";
    if (number.source == stage) declarations += fmt::format("uniform {} {};", type, number.name);
  }
  Expanded source;
  source.insert(0, text);
  source.insert(pastHeader(source), declarations);
  return source.text();
}

}  // namespace

Program::Program(const Texts& texts, const Locations& locations) : handle_(glCreateProgram()) {
  std::vector<Handle<Kind::Shader>> shaders;
  GLint good = GL_FALSE;
  for (const auto& [type, text] : texts) {
    const GLuint shader = shaders.emplace_back(glCreateShader(type)).get();
    const char* start = text.data();
    const auto length = static_cast<GLint>(text.size());
    glShaderSource(shader, 1, &start, &length);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &good);
    if (good == GL_FALSE) {
      throw Refusal(shaders.size() - 1, logOf(shader, glGetShaderiv, glGetShaderInfoLog));
    }
    glAttachShader(name(), shader);
  }
  for (const auto& [attribute, at] : locations) glBindAttribLocation(name(), at, attribute.c_str());
  glLinkProgram(name());
  glGetProgramiv(name(), GL_LINK_STATUS, &good);
  if (good == GL_FALSE) {
    throw Refusal(texts.size() - 1, logOf(name(), glGetProgramiv, glGetProgramInfoLog));
  }
  for (const auto& shader : shaders) glDetachShader(name(), shader.get());
  uniforms_ = variablesOf(name(), GL_UNIFORM);
  for (Variable& uniform : uniforms_) {
    uniform.initial.resize(size_t{16} * uniform.count);
    for (int i = 0; i < uniform.count; ++i) {
      glGetUniformdv(name(), uniform.location + i, &uniform.initial[size_t{16} * i]);
    }
  }
  if (texts.front().first == GL_COMPUTE_SHADER) {
    glGetProgramiv(name(), GL_COMPUTE_WORK_GROUP_SIZE, group_.data());
  } else {
    attributes_ = variablesOf(name(), GL_PROGRAM_INPUT);
  }
}

Program::Program(std::shared_ptr<const Program> shared, std::shared_ptr<LiveNumbers> live)
    : running_(std::move(shared)),
      live_(std::move(live)),
      uniforms_(running_->uniforms_),
      attributes_(running_->attributes_),
      group_(running_->group_) {
  std::erase_if(uniforms_,
                [](const Variable& it) { return it.name.starts_with(LiveNumbers::kPrefix); });
}

void Program::useLive() const {
  if (auto plain = std::static_pointer_cast<const Program>(live_->plain())) {
    running_ = std::move(plain);
    live_ = nullptr;
  }
  glUseProgram(name());
  if (!live_) return;
  for (const LiveNumbers::Number& number : live_->numbers()) {
    if (number.suffix == Literal::Suffix::Double) {
      glUniform1d(location(number.name), number.value);
    } else {
      glUniform1f(location(number.name), static_cast<float>(number.value));
    }
  }
}

builds::JobPtr Program::start(const std::vector<Stage>& stages, const Locations& locations,
                              const Warmup& warmup) {
  ensureContext();
  Texts texts;
  LiveNumbers::Request request{.lane = builds::Lane::Gl, .context = "glsl"};
  for (const auto& [attribute, at] : locations)
    request.context += fmt::format(" {}={}", attribute, at);
  for (const Stage& stage : stages) {
    texts.emplace_back(stage.type, stage.source.text());
    request.sources.push_back(&stage.source);
    request.context += fmt::format(" {}", stage.type);
    request.key = digest({request.key, request.context, texts.back().second});
  }
  const auto makerOf = [&](Texts given) -> builds::Make {
    return [given = std::move(given), locations, warmup] {
      useBuildContext();
      std::shared_ptr<Program> program(new Program(given, locations));
      if (warmup) warmup(*program);
      glFinish();  // before another context uses it
      return program;
    };
  };
  request.make = makerOf(std::move(texts));
  request.makeLive = [&](const std::vector<std::string>& bare, const auto& numbers) {
    Texts live;
    for (size_t i = 0; i < stages.size(); ++i)
      live.emplace_back(stages[i].type, withLiveUniforms(bare[i], i, numbers));
    return makerOf(std::move(live));
  };
  return LiveNumbers::start(request);
}

std::shared_ptr<Program> Program::finish(const builds::JobPtr& job,
                                         const std::vector<Stage>& stages, bool wait) {
  try {
    auto built = std::static_pointer_cast<Program>(wait ? builds::wait(job) : builds::need(job));
    std::shared_ptr<LiveNumbers> live = LiveNumbers::of(job);
    return live ? std::shared_ptr<Program>(new Program(std::move(built), std::move(live))) : built;
  } catch (const Refusal& refusal) {
    size_t blamed = refusal.stage;  // or the last before it that the user wrote
    while (blamed > 0 && stages.at(blamed).source.locate(0).file.empty()) --blamed;
    throw stages.at(blamed).source.error(refusal.log);
  }
}

const Program& Program::shipped(std::initializer_list<const char*> files,
                                std::string_view defines) {
  static auto& built = *new std::map<std::string, std::unique_ptr<Program>>;
  static auto& key = *new std::string;  // reused, so that a look-up allocates nothing
  ensureContext();
  key = defines;
  for (const char* file : files) key += file;
  if (const auto found = built.find(key); found != built.end()) return *found->second;

  std::vector<Expanded> sources;
  Texts texts;
  for (const char* file : files) {
    sources.emplace_back(Source::file(files::shipped(std::string("shaders/") + file)));
    if (!defines.empty()) sources.back().insert(1, defines);
    texts.emplace_back(stageOfFile(file), sources.back().text());
  }
  try {
    std::unique_ptr<Program> program(new Program(texts, {}));
    return *built.emplace(key, std::move(program)).first->second;
  } catch (const Refusal& refusal) {
    throw sources.at(refusal.stage).error(refusal.log);
  }
}

GLint Program::location(std::string_view uniform) const {
  const std::vector<Variable>& all = running().uniforms_;
  const auto found = std::ranges::find(all, uniform, &Variable::name);
  return found != all.end() ? found->location : -1;
}

void Program::dispatch(int width, int height) const {
  use();
  glDispatchCompute((width + group_[0] - 1) / group_[0], (height + group_[1] - 1) / group_[1], 1);
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

}  // namespace afield::gl
