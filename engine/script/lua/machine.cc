#include "engine/script/lua/machine.h"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cstring>

#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/lua/stack.h"

namespace scoresheet::script {
namespace {

// Lua compares strings and prints numbers by the thread's locale, which a host program may set.
class PlainLocale {
 public:
  PlainLocale() {
    static const locale_t kPlain = newlocale(LC_ALL_MASK, "C", nullptr);
    before_ = uselocale(kPlain);
  }
  ~PlainLocale() { uselocale(before_); }

 private:
  locale_t before_;
};

int DoWork(lua_State* lua) {
  const Machine::Work work = *static_cast<Machine::Work*>(lua_touserdata(lua, 1));
  lua_settop(lua, 0);
  work(lua);
  return 0;
}

// Takes "script:12: " off the front of an error message, and returns the 12, or else 0.
int TakeLine(std::string_view& message) {
  constexpr std::string_view kStart = "script:";
  if (!message.starts_with(kStart)) return 0;
  const char* end = message.data() + message.size();
  int line = 0;
  const std::string_view rest(std::from_chars(message.data() + kStart.size(), end, line).ptr, end);
  if (!rest.starts_with(": ")) return 0;
  message = rest.substr(2);
  return line;
}

}  // namespace

absl::Status Machine::Boot(Pass pass, Work work) {
  StartBudgets(pass);
  lua_ = lua_newstate(Reallocate, this);
  lua_gc(lua_, LUA_GCSTOP);
  meter_.Attach(lua_);
  RETURN_IF_ERROR(Protect({}, work));
  arena_.Freeze();
  return absl::OkStatus();
}

absl::Status Machine::Run(Pass pass, Place place, Work work) {
  StartBudgets(pass);
  absl::Status status = Protect(place, work);
  arena_.Rewind();
  return status;
}

void* Machine::Reallocate(void* machine, void* block, size_t old_size, size_t size) {
  Machine& self = *static_cast<Machine*>(machine);
  void* moved = nullptr;
  if (size > 0) {
    // For a new object, Lua passes its type in place of the old size.
    constexpr size_t kStringHeaderBytes = 25;
    if (block == nullptr && old_size == LUA_TSTRING && size > kStringBytes + kStringHeaderBytes) {
      self.meter_.Stop(Fault(fmt::format("a string may have at most {} bytes", kStringBytes)));
      return nullptr;
    }
    if (size <= self.memory_budget_) moved = self.arena_.Allocate(size);
    if (moved == nullptr) {
      self.meter_.Stop(Fault(fmt::format("it ran past its budget of {} MiB of memory",
                                         self.memory_budget_ / limits::kMiB)));
      return nullptr;
    }
  }
  if (block != nullptr) {
    if (moved != nullptr) std::memcpy(moved, block, std::min(old_size, size));
    self.arena_.Free(block, old_size);
  }
  return moved;
}

void Machine::StartBudgets(Pass pass) {
  meter_.Start(pass);
  memory_budget_ = kMemoryBytes * BudgetFactor(pass);
  arena_.set_allowance(memory_budget_);
}

absl::Status Machine::Protect(Place place, Work work) {
  const PlainLocale locale;
  lua_pushcfunction(lua_, DoWork);
  lua_pushlightuserdata(lua_, &work);
  // Unlike lua_pcall, this leaves the stack standing after an error, even one of memory, so the
  // line can still be read.
  int results = 0;
  const bool finished = lua_resume(lua_, nullptr, 1, &results) == LUA_OK;
  meter_.CheckArithmetic();
  return finished && meter_.stop().ok() ? absl::OkStatus() : Explain(place);
}

absl::Status Machine::Explain(Place place) const {
  std::string_view cause = "it raised an error that is not a string";
  int line = 0;
  if (!meter_.stop().ok()) {
    if (ReasonOf(meter_.stop()) != v1::REASON_SCRIPT_FAULT) return meter_.stop();
    cause = MessageOf(meter_.stop());
    line = meter_.stop_line();
  } else if (lua_type(lua_, -1) == LUA_TSTRING) {
    cause = ToText(lua_, -1);
    line = TakeLine(cause);
  }
  if (line <= 0) line = CurrentLine(lua_);
  if (line <= 0) line = place.line;

  constexpr int kSuspiciousDepth = 1'000;
  lua_Debug frame;
  const bool deep = lua_getstack(lua_, kSuspiciousDepth, &frame) != 0;
  return Fault(fmt::format("the script failed{}{}: {}{}",
                           place.name.empty() ? "" : fmt::format(" in {}", place.name),
                           line > 0 ? fmt::format(" at line {}", line) : "", Printable(cause),
                           deep ? ", in a deep recursion" : ""));
}

}  // namespace scoresheet::script
