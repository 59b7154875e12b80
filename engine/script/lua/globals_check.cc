#include "engine/script/lua/globals_check.h"

#include "engine/script/lua/library.h"
#include "engine/script/lua/meter.h"

namespace scoresheet::script {
namespace {

// Keys in the registry.
constexpr char kCheck[] = "globals_check";
constexpr char kCalled[] = "called";

// Returns the function that checks. It holds on to what it needs, as the script may replace
// globals.
constexpr char kGlobalsCheckSource[] = R"lua(
local ruleset, called, next_field, upvalue, type, error, rawget, rawequal, check_assignments = ...
local watched, seen = {}, {}

local function name_of(owner, key)
  if type(key) == "string" then return owner.prefix .. key end
  return owner.name .. "[" .. (type(key) == "number" and key or type(key)) .. "]"
end

local function watch(value, name, prefix)
  local kind = type(value)
  if kind == "thread" then error(name .. " is a coroutine, which cannot be kept between calls", 0) end
  if (kind ~= "table" and kind ~= "function") or seen[value] then return end
  seen[value] = true
  watched[#watched + 1] = { value = value, name = name, prefix = prefix or name .. ".", before = {} }
end

watch(_ENV, "the global _G", "the global ")
watch(ruleset, "the ruleset", "the ruleset's ")
local done = 0
while done < #watched do
  done = done + 1
  local it = watched[done]
  if type(it.value) == "table" then
    for key, value in next_field, it.value do
      it.before[key] = value
      watch(value, name_of(it, key))
    end
  else
    -- One that ran while loading may have only set things up. If the game can be played, that will tell.
    if called and not (called[it.value] and rawget(ruleset, "legal_actions")) then
      check_assignments(it.value)
    end
    for index, name, value in upvalue, it.value, 0 do
      it.before[index] = value
      watch(value, "the local " .. name)
    end
  end
end

local function changed(name)
  error("it changed " .. name .. ", but only `state` is kept between calls", 0)
end

return function()
  for i = 1, #watched do
    local it = watched[i]
    if type(it.value) == "table" then
      for key, value in next_field, it.value do
        if not rawequal(it.before[key], value) then changed(name_of(it, key)) end
      end
      for key in next_field, it.before do
        if rawget(it.value, key) == nil then changed(name_of(it, key)) end
      end
    else
      for index, name, value in upvalue, it.value, 0 do
        if not rawequal(it.before[index], value) then changed("the local " .. name) end
      end
    end
  end
end
)lua";

int NextField(lua_State* lua) { return lua_next(lua, 1) != 0 ? 2 : 0; }

int NextUpvalue(lua_State* lua) {
  const int index = static_cast<int>(lua_tointeger(lua, 2)) + 1;
  const char* name = lua_iscfunction(lua, 1) != 0 ? nullptr : lua_getupvalue(lua, 1, index);
  if (name == nullptr) return 0;
  lua_pushinteger(lua, index);
  lua_pushstring(lua, name);
  lua_rotate(lua, -3, 2);
  return 3;
}

int TypeName(lua_State* lua) {
  lua_pushstring(lua, luaL_typename(lua, 1));
  return 1;
}

int RawGet(lua_State* lua) {
  lua_rawget(lua, 1);
  return 1;
}

int RawEqual(lua_State* lua) {
  lua_pushboolean(lua, lua_rawequal(lua, 1, 2));
  return 1;
}

int Throw(lua_State* lua) {
  lua_settop(lua, 1);
  return lua_error(lua);
}

void RecordCall(lua_State* lua, lua_Debug* call) {
  lua_getfield(lua, LUA_REGISTRYINDEX, kCalled);
  lua_getinfo(lua, "f", call);
  lua_pushboolean(lua, 1);
  lua_rawset(lua, -3);
  lua_pop(lua, 1);
}

}  // namespace

void RecordCalls(lua_State* lua) {
  lua_newtable(lua);
  lua_setfield(lua, LUA_REGISTRYINDEX, kCalled);
  lua_sethook(lua, RecordCall, LUA_MASKCALL, 0);
}

void SnapshotGlobals(lua_State* lua) {
  lua_sethook(lua, nullptr, 0, 0);
  PushOwnChunk(lua, kGlobalsCheckSource);
  lua_pushvalue(lua, -2);
  lua_getfield(lua, LUA_REGISTRYINDEX, kCalled);
  const auto helpers = {NextField, NextUpvalue, TypeName,        Throw,
                        RawGet,    RawEqual,    CheckAssignments};
  for (const lua_CFunction helper : helpers) lua_pushcfunction(lua, helper);
  lua_call(lua, 2 + static_cast<int>(helpers.size()), 1);
  lua_setfield(lua, LUA_REGISTRYINDEX, kCheck);
  Meter::Of(lua).Attach(lua);
}

void CheckGlobalsUnchanged(lua_State* lua) {
  lua_sethook(lua, nullptr, 0, 0);
  lua_getfield(lua, LUA_REGISTRYINDEX, kCheck);
  lua_call(lua, 0, 0);
}

}  // namespace scoresheet::script
