#include "engine/script/lua/program.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/lua/globals_check.h"
#include "engine/script/lua/library.h"
#include "engine/script/lua/operators.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/values.h"
#include "engine/script/script.h"

namespace scoresheet::script {
namespace {

constexpr std::array<const char*, kEntries> kEntryNames = {
    "init", "apply", "view", "view_action", "legal_actions", "validate"};
constexpr char kRulesetKey[] = "ruleset";  // In the registry.

bool Compile(lua_State* lua, std::string_view source) {
  return luaL_loadbufferx(lua, source.data(), source.size(), kChunkName, "t") == LUA_OK;
}

// Whether the table at index 1 has this field, which is then on top of the stack.
bool HasField(lua_State* lua, const char* name, int type) {
  const int found = PushField(lua, 1, name);
  if (found != LUA_TNIL && found != type) {
    Fail(lua, "`{}` must be a {}, not a {}", name, lua_typename(lua, type),
         lua_typename(lua, found));
  }
  return found == type;
}

bool IsGameName(std::string_view name) {
  const auto allowed = [](char letter) {
    return absl::ascii_islower(letter) || absl::ascii_isdigit(letter) || letter == '-' ||
           letter == '_';
  };
  return !name.empty() && name.size() <= kWordBytes && absl::ascii_islower(name[0]) &&
         std::ranges::all_of(name, allowed);
}

void ReadSeatRange(lua_State* lua, RulesetInfo& info) {
  const int type = PushField(lua, 1, "seats");
  if (type == LUA_TNIL) return;
  if (type == LUA_TTABLE) {
    PushField(lua, -1, "min");
    PushField(lua, -2, "max");
  } else {
    lua_pushvalue(lua, -1);
  }
  const lua_Integer least = lua_tointeger(lua, -2);
  const lua_Integer most = lua_tointeger(lua, -1);
  if (least < 1 || least > most || most > limits::kSeats) {
    Fail(lua, "`seats` must be from 1 to {}, as a number or as {{ min = 2, max = 4 }}",
         limits::kSeats);
  }
  info.min_seats = least;
  info.max_seats = most;
}

}  // namespace

Program::Program(std::string source, Watch watch)
    : source_(std::move(source)),
      watch_(watch),
      info_{.version = absl::BytesToHexString(std::string(AsBytes(Sha256({source_})))),
            .min_seats = 2,
            .max_seats = 2,
            .sandbox = kSandboxVersion,
            .action = &v1::Document::default_instance(),
            .setup = &v1::Document::default_instance(),
            .state = &v1::Document::default_instance(),
            .default_profile = &default_profile_} {
  default_profile_.set_json("{}");
}

absl::StatusOr<std::unique_ptr<Program>> Program::Load(std::string source, Pass pass, Watch watch) {
  RETURN_IF_ERROR(CheckLimit("a script", source.size(), kSourceBytes, "bytes"));
  std::unique_ptr<Program> program(new Program(std::move(source), watch));
  auto machine = std::make_unique<Machine>();
  RETURN_IF_ERROR(machine->Boot(pass, [&](lua_State* lua) { program->Install(lua); }));
  RETURN_IF_ERROR(machine->Run(pass, {}, [&](lua_State* lua) { program->ReadDeclarations(lua); }));
  program->idle_.Put(std::move(machine));
  return program;
}

absl::Status Program::Run(Entry entry, Call* call, Step push, Step read) const {
  if (stop_ && stop_()) return absl::CancelledError("the check ran out of time");
  const char* name = kEntryNames[static_cast<size_t>(entry)];
  const auto work = [&](lua_State* lua) {
    push(lua);
    if (call != nullptr) PushContext(lua, *call);
    const int arguments = lua_gettop(lua);
    lua_getfield(lua, LUA_REGISTRYINDEX, kRulesetKey);
    PushField(lua, -1, name);
    for (int i = 1; i <= arguments; ++i) lua_pushvalue(lua, i);
    lua_call(lua, arguments, 1);
    read(lua);
    if (watch_ == Watch::kNothing) return;
    if (call != nullptr) CheckProfileUnchanged(lua, arguments, *call);
    CheckGlobalsUnchanged(lua);
  };

  const bool writes = call != nullptr && call->context != nullptr;
  const Pass pass = writes ? call->context->pass() : Pass::kAdmission;
  ASSIGN_OR_RETURN(std::unique_ptr<Machine> machine, Borrow());
  absl::Status status = machine->Run(pass, {name, *lines_[static_cast<size_t>(entry)]}, work);
  if (call != nullptr) call->steps = machine->steps();
  idle_.Put(std::move(machine));
  return status;
}

void Program::Install(lua_State* lua) const {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string_view source = source_;
  if (source.starts_with(kByteOrderMark)) source.remove_prefix(kByteOrderMark.size());

  OpenLibrary(lua);
  if (!Compile(lua, RewriteOperators(source))) {
    if (Compile(lua, source)) lua_pop(lua, 1);  // If it fails too, it quotes what the author wrote.
    lua_error(lua);
  }
  if (watch_ == Watch::kAssignments) RecordCalls(lua);
  lua_call(lua, 0, 1);
  if (!lua_istable(lua, -1)) Fail(lua, "it must return a table with `name`, `init` and `apply`");
  if (watch_ != Watch::kNothing) SnapshotGlobals(lua);
  lua_setfield(lua, LUA_REGISTRYINDEX, kRulesetKey);
}

void Program::ReadDeclarations(lua_State* lua) {
  lua_getfield(lua, LUA_REGISTRYINDEX, kRulesetKey);
  if (HasField(lua, "name", LUA_TSTRING)) info_.name = ToText(lua, -1);
  if (!IsGameName(info_.name)) {
    Fail(lua, "it needs a `name`: up to {} of a-z, 0-9, - and _, starting with a letter",
         kWordBytes);
  }
  if (HasField(lua, "summary", LUA_TSTRING)) info_.summary = Printable(ToText(lua, -1));
  if (HasField(lua, "public_setup", LUA_TBOOLEAN)) info_.public_setup = lua_toboolean(lua, -1) != 0;
  if (HasField(lua, "profile", LUA_TTABLE)) {
    default_profile_.set_json(WriteObject(lua, -1, {"profile", limits::kProfileBytes}));
  }
  ReadSeatRange(lua, info_);

  for (size_t entry = 0; entry < kEntries; ++entry) {
    if (!HasField(lua, kEntryNames[entry], LUA_TFUNCTION)) continue;
    lua_Debug function;
    lua_getinfo(lua, ">S", &function);
    lines_[entry] = function.linedefined;
  }
  if (!Defines(Entry::kInit)) Fail(lua, "it needs an `init` function");
  if (!Defines(Entry::kApply)) Fail(lua, "it needs an `apply` function");
}

absl::StatusOr<std::unique_ptr<Machine>> Program::Borrow() const {
  if (std::unique_ptr<Machine> idle = idle_.Take()) return idle;
  auto machine = std::make_unique<Machine>();
  RETURN_IF_ERROR(machine->Boot(Pass::kReplay, [this](lua_State* lua) { Install(lua); }));
  return machine;
}

}  // namespace scoresheet::script
