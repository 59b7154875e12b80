#include "engine/script/lua/stack.h"

#include <cstdlib>

namespace scoresheet::script {
namespace {

// Their addresses are keys in the registry.
constexpr char kSandboxKey[] = "sandbox";
constexpr char kRulesetKey[] = "ruleset";

}  // namespace

void SetSandbox(lua_State* lua, uint32_t sandbox) {
  lua_pushinteger(lua, sandbox);
  lua_rawsetp(lua, LUA_REGISTRYINDEX, kSandboxKey);
}

uint32_t SandboxOf(lua_State* lua) {
  lua_rawgetp(lua, LUA_REGISTRYINDEX, kSandboxKey);
  const auto sandbox = static_cast<uint32_t>(lua_tointeger(lua, -1));
  lua_pop(lua, 1);
  return sandbox;
}

void SetRuleset(lua_State* lua) { lua_rawsetp(lua, LUA_REGISTRYINDEX, kRulesetKey); }

void PushRuleset(lua_State* lua) { lua_rawgetp(lua, LUA_REGISTRYINDEX, kRulesetKey); }

int CurrentLine(lua_State* lua) {
  lua_Debug frame;
  for (int level = 0; lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "Sl", &frame);
    if (std::string_view(frame.source) == kChunkName) return frame.currentline;
  }
  return 0;
}

void Raise(lua_State* lua, std::string_view message) {
  const int line = CurrentLine(lua);
  luaL_checkstack(lua, 1, nullptr);
  PushText(lua, line > 0 ? fmt::format("script:{}: {}", line, message) : std::string(message));
  lua_error(lua);
  std::abort();  // Not reached.
}

void Replace(lua_State* lua, std::initializer_list<luaL_Reg> functions) {
  for (const auto& [name, function] : functions) {
    lua_getfield(lua, -1, name);
    lua_pushcclosure(lua, function, 1);
    lua_setfield(lua, -2, name);
  }
}

}  // namespace scoresheet::script
