#include "engine/script/lua/runtime.h"

#include "engine/core/status.h"
#include "engine/script/api.h"
#include "engine/script/budgets.h"
#include "engine/script/lua/call.h"
#include "engine/script/lua/declarations.h"
#include "engine/script/lua/globals_check.h"
#include "engine/script/lua/library.h"
#include "engine/script/lua/machine.h"
#include "engine/script/lua/operators.h"
#include "engine/script/lua/plain_json.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/stack_value.h"
#include "engine/script/machine_pool.h"

namespace scoresheet::script {
namespace {

bool Compile(lua_State* lua, std::string_view source) {
  return luaL_loadbufferx(lua, source.data(), source.size(), kChunkName, "t") == LUA_OK;
}

// Each call borrows an interpreter that no other is using.
class LuaRuntime final : public Runtime {
 public:
  // Under `kGlobals`, a call that changes anything but its arguments fails. Under `kAssignments`,
  // loading fails if a function could. That lifts the step budget, so load the script plainly
  // first.
  enum class Watch { kNothing, kGlobals, kAssignments };

  LuaRuntime(std::string source, uint32_t sandbox, Watch watch)
      : source_(std::move(source)), sandbox_(sandbox), watch_(watch) {
    declared_.api_version = sandbox;
  }

  absl::Status Load(Pass pass, std::string& printed) {
    ASSIGN_OR_RETURN(std::unique_ptr<Machine> machine, Boot(pass, printed));
    RETURN_IF_ERROR(
        machine->Run(pass, {}, [&](lua_State* lua) { ReadDeclarations(lua, declared_, lines_); }));
    idle_.Put(std::move(machine));
    return absl::OkStatus();
  }

  const Declarations& declarations() const override { return declared_; }

  absl::Status Run(Hook hook, std::initializer_list<Argument> arguments, Call& call,
                   Reader read) const override {
    const HookInfo& info = InfoOf(hook);
    const auto work = [&](lua_State* lua) {
      SetCall(lua, &call);
      LoadedState state;
      LoadedState* const loaded = info.changes_state ? &state : nullptr;
      for (const Argument& argument : arguments) PushArgument(lua, argument, loaded);
      if (info.takes_ctx) PushContext(lua, call);
      const int count = lua_gettop(lua);
      PushRuleset(lua);
      PushField(lua, -1, info.name);
      for (int i = 1; i <= count; ++i) lua_pushvalue(lua, i);
      lua_call(lua, count, 1);
      if (info.changes_state && lua_istable(lua, -1) && lua_rawequal(lua, 1, -1) == 0) {
        Fail(lua, "it returned a table, but must change `state` in place");
      }
      RaiseIfError(lua, read(StackValue(lua, info.changes_state ? 1 : lua_gettop(lua), loaded)));
      if (watch_ == Watch::kNothing) return;
      if (info.takes_ctx) CheckProfileUnchanged(lua, count, call);
      CheckGlobalsUnchanged(lua);
    };

    ASSIGN_OR_RETURN(std::unique_ptr<Machine> machine, Borrow());
    absl::Status status =
        machine->Run(call.pass(), {info.name, lines_[static_cast<size_t>(hook)]}, work);
    call.steps = machine->steps();
    idle_.Put(std::move(machine));
    return status;
  }

  std::string ShowState(std::string_view state) const override {
    return sandbox_ == 1 ? std::string(state) : WithPlainNames(state);
  }

  bool Alike(const nlohmann::json& a, const nlohmann::json& b) const override {
    return SameInLua(a, b);
  }

  absl::StatusOr<std::unique_ptr<Runtime>> Watched() const override {
    // Such a string never equals the same word in an action.
    if (const auto line = FindNonUtf8String(source_)) {
      return Invalid("line {} has a string that is not UTF-8; save the script as UTF-8", *line);
    }
    return Reload(Watch::kGlobals);
  }

  absl::Status Lint() const override {
    // Play misses a rare branch, and every branch of a game that it cannot start.
    RETURN_IF_ERROR(Reload(Watch::kAssignments).status());
    ASSIGN_OR_RETURN(const std::unique_ptr<Machine> machine, Borrow());
    return machine->Run(Pass::kReplay, {}, [&](lua_State* lua) { CheckSpelling(lua, source_); });
  }

 private:
  absl::StatusOr<std::unique_ptr<Runtime>> Reload(Watch watch) const {
    auto copy = std::make_unique<LuaRuntime>(source_, sandbox_, watch);
    std::string printed;
    RETURN_IF_ERROR(copy->Load(Pass::kReplay, printed));
    return copy;
  }

  absl::StatusOr<std::unique_ptr<Machine>> Boot(Pass pass, std::string& printed) const {
    auto machine = std::make_unique<Machine>();
    Call call{.script = declared_};
    const absl::Status status = machine->Boot(pass, [&](lua_State* lua) { Install(lua, call); });
    printed = std::move(call.printed);
    RETURN_IF_ERROR(status);
    return machine;
  }

  // Runs the script's top level, and keeps the table that it returns.
  void Install(lua_State* lua, Call& call) const {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    std::string_view source = source_;
    if (source.starts_with(kByteOrderMark)) source.remove_prefix(kByteOrderMark.size());

    SetSandbox(lua, sandbox_);
    OpenLibrary(lua);
    OpenApi(lua);
    SetCall(lua, &call);
    if (!Compile(lua, RewriteOperators(source))) {
      // If this fails too, it quotes what the author wrote.
      if (Compile(lua, source)) lua_pop(lua, 1);
      lua_error(lua);
    }
    if (watch_ == Watch::kAssignments) RecordCalls(lua);
    lua_pushvalue(lua, -1);
    lua_call(lua, 0, 1);
    if (!lua_istable(lua, -1)) Fail(lua, "it must return a table with `name`, `init` and `apply`");
    if (sandbox_ > 1) SealGlobals(lua, lua_absindex(lua, -2));
    if (watch_ != Watch::kNothing) SnapshotGlobals(lua);
    SetRuleset(lua);
  }

  absl::StatusOr<std::unique_ptr<Machine>> Borrow() const {
    if (std::unique_ptr<Machine> idle = idle_.Take()) return idle;
    std::string printed;
    return Boot(Pass::kReplay, printed);
  }

  std::string source_;
  uint32_t sandbox_;
  Watch watch_;
  Declarations declared_;
  HookLines lines_{};
  mutable MachinePool<Machine> idle_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Runtime>> LoadLua(std::string source, uint32_t sandbox, Pass pass,
                                                 std::string& printed) {
  RETURN_IF_ERROR(CheckLimit("a Lua script", source.size(), kSourceBytes, "bytes"));
  auto runtime =
      std::make_unique<LuaRuntime>(std::move(source), sandbox, LuaRuntime::Watch::kNothing);
  RETURN_IF_ERROR(runtime->Load(pass, printed));
  return runtime;
}

}  // namespace scoresheet::script
