// A named value with several would-be setters, of which the highest wins.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/run.h"
#include "params/keys.h"
#include "params/value.h"

namespace afield::params {

/// Highest first.
enum class Holder { Code, Live, Keys, Saved, Default };

struct KeySetting {
  double time = 0;
  Setting value;
  Ease ease = Ease::Linear;
};

/// It lives as long as the process, so that its settings outlast edits. Main thread only.
class Parameter {
 public:
  explicit Parameter(std::string address) : address_(std::move(address)) {}

  /// The parameter at this address, made undeclared if it is new.
  static Parameter& at(const std::string& address);
  /// Those that an active run declares, in the order of first declaration.
  static std::vector<Parameter*> declared();
  /// For those of them whose annotation names a source: the address, and that source.
  static std::map<std::string, std::string> sources();
  /// Moves keyed values to the clock's playhead and ends last frame's triggers. Returns those
  /// whose value changed, other than by code, since the last call. Call it once a frame.
  static const std::vector<Parameter*>& advance();
  /// Drops every declaration and setting.
  static void resetAll();

  const std::string& address() const { return address_; }
  const Spec& spec() const { return spec_; }
  bool isDeclared() const;
  /// Declares it for the current run. A default that differs from the last one sets the value.
  void declare(Spec spec);

  /// The value, noted as read by the current run.
  const Value& read() const {
    Run::current()->noteRead("param", address_);
    return value();
  }
  const Value& value() const;
  Holder holder() const;

  /// An assignment by code, which holds while the current run is active. Throws ArgumentError.
  void assign(const Setting& setting);
  /// A live touch. Throws ArgumentError if the parameter is declared and the setting is unfit.
  /// `typed` is what the setting was read from, which a text parameter takes in its place, even if
  /// it is only declared later.
  void touch(Setting setting, std::optional<std::string> typed = {});
  void release();
  const std::optional<Setting>& live() const { return live_; }
  /// That of the last touch, until the parameter is declared.
  const std::optional<std::string>& typed() const { return typed_; }
  void setSaved(std::optional<Setting> setting);
  void setKeys(std::vector<KeySetting> keys);
  /// Why a live, keyed or saved setting is being ignored, if one is.
  std::optional<std::string> misfit() const;

 private:
  struct Assignment {
    std::shared_ptr<Run> run;
    Value value;
  };

  const Assignment* assignment() const;
  /// Works out the value below code, and queues the parameter for advance().
  void settle();
  void refit();

  std::string address_;
  Spec spec_;
  size_t rank_ = 0;  ///< 0 until first declared
  std::vector<std::shared_ptr<Run>> declarers_;
  std::vector<Assignment> assignments_;
  std::optional<Setting> live_;
  std::optional<std::string> typed_;
  std::optional<Setting> saved_;
  std::vector<KeySetting> keySettings_;
  std::vector<Key> keys_;
  Value settled_;
  Holder settledBy_ = Holder::Default;
  Value reported_;
  bool queued_ = false;
  bool fired_ = false;  ///< a trigger that has had its frame
};

}  // namespace afield::params
