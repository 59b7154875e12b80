#include "engine/script/lua/meter.h"

#include <algorithm>
#include <cfenv>
#include <cstdlib>

#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/lua/stack.h"

namespace scoresheet::script {

void Meter::Attach(lua_State* lua) {
  *static_cast<Meter**>(lua_getextraspace(lua)) = this;
  lua_sethook(lua, OnBatch, LUA_MASKCOUNT, kBatch);
}

void Meter::Start(Pass pass) {
  *this = Meter();
  pass_ = pass;
  until_check_ = kBatch;
  left_ = kSteps * BudgetFactor(pass) - until_check_;
  if (std::fetestexcept(FE_INVALID) != 0) std::feclearexcept(FE_INVALID);
}

uint64_t Meter::steps() const { return kSteps * BudgetFactor(pass_) - left_ - until_check_; }

void Meter::Stop(absl::Status reason) {
  stop_.Update(std::move(reason));
  until_check_ = 0;
}

void Meter::Halt(lua_State* lua, absl::Status reason) {
  Stop(std::move(reason));
  if (stop_line_ == 0) stop_line_ = CurrentLine(lua);
  lua_sethook(lua, OnBatch, LUA_MASKCOUNT, 1);
  lua_pushnil(lua);
  lua_error(lua);
  std::abort();  // Not reached.
}

void Meter::CheckArithmetic() {
  if (std::fetestexcept(FE_INVALID) == 0) return;
  Stop(Fault("a calculation near here has no answer, as 0/0 has none"));
}

void Meter::OnBatch(lua_State* lua, lua_Debug* /*event*/) { Of(lua).Charge(lua, kBatch); }

void Meter::Check(lua_State* lua, uint64_t steps) {
  left_ += until_check_;
  CheckArithmetic();
  if (!stop_.ok()) Halt(lua, stop_);
  if (steps > left_) {
    Halt(lua,
         Fault(fmt::format("it ran past its budget of {} steps", kSteps * BudgetFactor(pass_))));
  }
  if (pass_ == Pass::kAdmission && watchdog_.Expired()) {
    Halt(lua,
         Fault(fmt::format("it ran past its budget of {} ms of processor time", kProcessorMs)));
  }
  left_ -= steps;
  until_check_ = std::min<uint64_t>(left_, kBatch);
  left_ -= until_check_;
}

}  // namespace scoresheet::script
