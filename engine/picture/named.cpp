#include "picture/named.h"

#include <map>

#include "cl/entry.h"
#include "core/messages.h"
#include "picture/panorama.h"
#include "picture/places.h"

namespace afield::picture {
namespace {

Namer& hostNamer() {
  static auto* namer = new Namer;  // never destroyed, since it may belong to an interpreter
  return *namer;
}

/// By a parameter's address, so that a box which runs again keeps the picture that it had.
std::map<std::string, params::Value>& lastGoodValues() {
  static std::map<std::string, params::Value> values;
  return values;
}

class NamedPicture final : public Picture {
 public:
  NamedPicture(params::Control control, Location where)
      : control_(std::move(control)), where_(std::move(where)), value_(control_.read()) {
    try {
      resolve(value_);
    } catch (const Error& error) {
      const params::Parameter* parameter = control_.parameter();
      if (parameter == nullptr || parameter->holder() != params::Holder::Live)
        throw BuildError(error.message(), where_);
      // A live value that names nothing is only warned of, as it was when it was set.
      warn(error);
      const auto last = lastGoodValues().find(parameter->address());
      resolve(last != lastGoodValues().end() ? last->second : control_.spec().initial);
    }
  }

  std::optional<Size> size() override { return current().size(); }
  bool premultiplied() override { return current().premultiplied(); }
  TexturePtr texture(Size frame) override { return current().texture(frame); }
  TexturePtr held() override { return current().held(); }

 private:
  void resolve(const params::Value& value) {
    const std::string& name = *value.text;
    PicturePtr found = control_.name() == "environment" ? builtInPanorama(name) : nullptr;
    if (!found && !hostNamer()) throw Error("only a sheet can give a picture by its name");
    const RunScope scope(run_);
    picture_ = found ? std::move(found) : hostNamer()(name);
    if (const params::Parameter* parameter = control_.parameter())
      lastGoodValues()[parameter->address()] = value;
  }

  void warn(const Error& error) const {
    messages::post(messages::Level::Warning, run_->box().name, {where_, error.message()});
  }

  Picture& current() {
    const params::Value value = control_.read();
    if (std::exchange(value_, value) == value) return *picture_;
    try {
      resolve(value);
    } catch (const Error& error) {
      warn(error);
    }
    return *picture_;
  }

  params::Control control_;
  Location where_;
  params::Value value_;
  std::shared_ptr<Run> run_ = Run::current();
  PicturePtr picture_;
};

}  // namespace

void setNamer(Namer namer) {
  hostNamer() = std::move(namer);
  cl::imageOfParameter = [](const params::Control& control, const Location& where) {
    return resourceOf(named(control, where));
  };
}

PicturePtr named(params::Control control, const Location& where) {
  return std::make_shared<NamedPicture>(std::move(control), where);
}

}  // namespace afield::picture
