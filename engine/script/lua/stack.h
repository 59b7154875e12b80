// Small helpers over Lua's C API. Lua's errors are C++ exceptions in the build that we link, so
// destructors run, and `Machine::Run` catches them all.

#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <lua.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "engine/script/fault.h"

namespace scoresheet::script {

// The script's chunk name, which begins its error messages: "script:12: ...".
inline constexpr char kChunkName[] = "=script";

// Sandbox 1 is frozen, down to the steps that it counts and the text of the errors that it raises.
void SetSandbox(lua_State* lua, uint32_t sandbox);
uint32_t SandboxOf(lua_State* lua);
inline bool InSandbox1(lua_State* lua) { return SandboxOf(lua) == 1; }

// The table that the script returned. Setting it pops it.
void SetRuleset(lua_State* lua);
void PushRuleset(lua_State* lua);

// The line that the script is on, or 0 if none of its code is running.
int CurrentLine(lua_State* lua);

// Raises an ordinary Lua error, at the script's present line.
[[noreturn]] void Raise(lua_State* lua, std::string_view message);

template <typename... Args>
[[noreturn]] void Fail(lua_State* lua, fmt::format_string<Args...> format, Args&&... args) {
  Raise(lua, fmt::format(format, std::forward<Args>(args)...));
}

// Nothing is collected during a call, so these views stay good until it ends.
inline std::string_view ToText(lua_State* lua, int index) {
  size_t size = 0;
  const char* text = lua_tolstring(lua, index, &size);
  return {text, size};
}

inline std::string_view CheckText(lua_State* lua, int argument) {
  size_t size = 0;
  const char* text = luaL_checklstring(lua, argument, &size);
  return {text, size};
}

inline void PushText(lua_State* lua, std::string_view text) {
  lua_pushlstring(lua, text.data(), text.size());
}

// Pushes a table's field without running metamethods, and returns its type.
inline int PushField(lua_State* lua, int table, const char* name) {
  table = lua_absindex(lua, table);
  lua_pushstring(lua, name);
  return lua_rawget(lua, table);
}

// Replaces functions of the table on top of the stack. Each may hand over to the one it replaced,
// by returning `CallOriginal(lua)`.
void Replace(lua_State* lua, std::initializer_list<luaL_Reg> functions);

inline int CallOriginal(lua_State* lua) { return lua_tocfunction(lua, lua_upvalueindex(1))(lua); }

}  // namespace scoresheet::script
