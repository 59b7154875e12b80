#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/core/ruleset.h"
#include "engine/script/lua/call.h"
#include "engine/script/lua/machine.h"
#include "engine/script/lua/machine_pool.h"
#include "scoresheet/v1/document.pb.h"

namespace scoresheet::script {

// The functions that a script may define.
enum class Entry { kInit, kApply, kView, kViewAction, kLegalActions, kValidate };
inline constexpr size_t kEntries = 6;

// A loaded script. Thread-safe: each call borrows an interpreter that no other is using.
class Program {
 public:
  // Under `kGlobals`, a call that changes anything but its arguments fails. Under `kAssignments`,
  // loading fails if a function could. That lifts the step budget, so load the script plainly
  // first.
  enum class Watch { kNothing, kGlobals, kAssignments };

  // Pushes the arguments that come before `ctx`, or reads what a call left.
  using Step = Machine::Work;

  static absl::StatusOr<std::unique_ptr<Program>> Load(std::string source, Pass pass, Watch watch);

  // Calls `entry`, which the script defines, with `ctx` last if there is a `call`. For `read`, the
  // first argument is at index 1 of the stack and the result is on top.
  absl::Status Run(Entry entry, Call* call, Step push, Step read) const;

  // From now on, a call fails as CANCELLED if `stop` returns true before it. Not thread-safe.
  void StopWhen(std::function<bool()> stop) { stop_ = std::move(stop); }

  bool Defines(Entry entry) const { return lines_[static_cast<size_t>(entry)].has_value(); }
  const RulesetInfo& info() const { return info_; }
  const std::string& source() const { return source_; }

 private:
  Program(std::string source, Watch watch);

  // Runs the script's top level, and leaves the table that it returns on top of the stack.
  void Install(lua_State* lua) const;
  void ReadDeclarations(lua_State* lua);
  absl::StatusOr<std::unique_ptr<Machine>> Borrow() const;

  std::string source_;
  Watch watch_;
  std::function<bool()> stop_;
  RulesetInfo info_;
  v1::Document default_profile_;
  std::array<std::optional<int>, kEntries> lines_;  // Where each entry is defined.

  mutable MachinePool idle_;
};

}  // namespace scoresheet::script
