#pragma once

#include <cstdint>
#include <lua.hpp>

#include "absl/status/status.h"
#include "engine/core/ruleset.h"
#include "engine/script/fault.h"
#include "engine/script/watchdog.h"

namespace scoresheet::script {

// Counts the steps of one call, and holds the reason once the call must end. A stop is final:
// whatever catches the Lua error that carries it meets another at its next instruction.
class Meter {
 public:
  // How many instructions run between two charges.
  static constexpr int kBatch = 100;

  // Makes `lua` and the coroutines made from it report to this meter.
  void Attach(lua_State* lua);
  static Meter& Of(lua_State* lua) { return **static_cast<Meter**>(lua_getextraspace(lua)); }

  void Start(Pass pass);

  void Charge(lua_State* lua, uint64_t steps) {
    if (steps < until_check_) {
      until_check_ -= steps;
    } else {
      Check(lua, steps);
    }
  }

  // Notes why the call must end, unless there is a reason already.
  void Stop(absl::Status reason);
  [[noreturn]] void Halt(lua_State* lua, absl::Status reason);

  // Stops the call if its arithmetic has made a NaN, whose sign differs between processors.
  void CheckArithmetic();

  uint64_t steps() const;  // Since `Start`.
  const absl::Status& stop() const { return stop_; }
  int stop_line() const { return stop_line_; }  // 0 if it is not known.

 private:
  static void OnBatch(lua_State* lua, lua_Debug* event);
  void Check(lua_State* lua, uint64_t steps);

  Pass pass_ = Pass::kAdmission;
  uint64_t left_ = 0;  // Steps, besides those of `until_check_`.
  uint64_t until_check_ = 0;
  Watchdog watchdog_;
  absl::Status stop_;
  int stop_line_ = 0;
};

// For library functions, which pay before they work.
inline void Charge(lua_State* lua, uint64_t steps) { Meter::Of(lua).Charge(lua, steps); }

inline void ChargeBytes(lua_State* lua, uint64_t bytes) { Charge(lua, 1 + bytes / 4); }

// How many times the budgets of budgets.h a call gets.
}  // namespace scoresheet::script
