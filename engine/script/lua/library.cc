#include "engine/script/lua/library.h"

#include <algorithm>
#include <cstring>

#include "engine/script/lua/meter.h"
#include "engine/script/lua/operators.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/tables.h"
#include "engine/script/lua/text.h"

namespace scoresheet::script {
namespace {

// Whatever catches an error reports to the meter, which raises it again if the call must end. These
// are Lua so that a coroutine can yield through them.
//
// The stock xpcall and wrap would run a handler of the script's while Lua's hooks are still off,
// after an error that came from one. Nothing would count its steps.
constexpr char kCatchers[] = R"lua(
local caught = ...
local error, stock_pcall, create, stock_resume = error, pcall, coroutine.create, coroutine.resume

local function pcall(...) return caught(stock_pcall(...)) end
local function resume(...) return caught(stock_resume(...)) end

local function handle(handler, ok, ...)
  if ok then return true, ... end
  local _, answer = pcall(handler, (...))
  return false, answer
end

local function unwrap(ok, ...)
  if ok then return ... end
  error((...), 0)
end

_G.pcall, coroutine.resume = pcall, resume
function xpcall(body, handler, ...) return handle(handler, pcall(body, ...)) end
function coroutine.wrap(body)
  local thread = create(body)
  return function(...) return unwrap(resume(thread, ...)) end
end
)lua";

int Caught(lua_State* lua) {
  constexpr uint64_t kStepsToUnwind = 500;
  Charge(lua, lua_toboolean(lua, 1) != 0 ? 4 : kStepsToUnwind);
  return lua_gettop(lua);
}

int CreateCoroutine(lua_State* lua) {
  Charge(lua, Meter::kBatch);  // It counts on its own, and may end before its first batch does.
  return CallOriginal(lua);
}

int SetMetatable(lua_State* lua) {
  if (lua_istable(lua, 2)) {
    for (const char* event : {"__close", "__gc", "__mode", "__pow"}) {
      // Nothing is ever collected, so a weak table is a plain one.
      const bool refused = PushField(lua, 2, event) != LUA_TNIL &&
                           (std::string_view(event) != "__mode" || InSandbox1(lua));
      if (refused) Fail(lua, "the sandbox has no {}", event);
      lua_pop(lua, 1);
    }
  }
  Charge(lua, 8);
  return CallOriginal(lua);
}

// The metatables of strings and booleans are the sandbox's own.
int GetMetatable(lua_State* lua) {
  if (lua_istable(lua, 1)) return CallOriginal(lua);
  lua_pushnil(lua);
  return 1;
}

int Require(lua_State* lua) {
  Fail(lua,
       "a script is one file, so it has no require: bundle each module into it, as "
       "`local name = (function() ... end)()`");
}

int RandomSeed(lua_State* lua) {
  Fail(lua, "the match's seed decides math.random, so leave out math.randomseed");
}

int SetGlobal(lua_State* lua) {
  PushWithoutAddress(lua, 2);
  Meter::Of(lua).Halt(lua, Fault(fmt::format("it changed the global {}, {}",
                                             Printable(ToText(lua, -1)), kOnlyStateIsKept)));
}

// Pushes a metatable that refuses new fields.
void PushSeal(lua_State* lua) {
  lua_newtable(lua);
  lua_pushcfunction(lua, SetGlobal);
  lua_setfield(lua, -2, "__newindex");
}

// Pushes a stock library, left with only `names`: so a later Lua cannot add to the sandbox.
void PushLibrary(lua_State* lua, lua_CFunction open,
                 std::initializer_list<std::string_view> names) {
  lua_pushcfunction(lua, open);
  lua_call(lua, 0, 1);
  for (lua_pushnil(lua); lua_next(lua, -2) != 0;) {
    lua_pop(lua, 1);
    if (std::ranges::find(names, ToText(lua, -1)) != names.end()) continue;
    lua_pushvalue(lua, -1);
    lua_pushnil(lua);
    lua_rawset(lua, -4);
  }
}

}  // namespace

void OpenLibrary(lua_State* lua) {
  PushLibrary(lua, luaopen_base,
              {"_G", "_VERSION", "assert", "error", "getmetatable", "ipairs", "next", "pairs",
               "pcall", "rawequal", "rawget", "rawlen", "rawset", "select", "setmetatable",
               "tonumber", "tostring", "type"});
  ReplaceTraversal(lua);
  Replace(lua, {{"getmetatable", GetMetatable},
                {"setmetatable", SetMetatable},
                {"tonumber", ChargedBySize},
                {"tostring", ToString}});

  PushLibrary(lua, luaopen_coroutine,
              {"create", "isyieldable", "resume", "running", "status", "yield"});
  Replace(lua, {{"create", CreateCoroutine}});
  lua_setfield(lua, -2, "coroutine");

  PushLibrary(lua, luaopen_math,
              {"abs", "ceil", "floor", "fmod", "huge", "max", "maxinteger", "min", "mininteger",
               "modf", "pi", "sqrt", "tointeger", "type", "ult"});
  if (!InSandbox1(lua)) {
    lua_pushcfunction(lua, RandomSeed);
    lua_setfield(lua, -2, "randomseed");
    lua_register(lua, "require", Require);
  }
  lua_setfield(lua, -2, "math");

  PushLibrary(lua, luaopen_string,
              {"byte", "char", "find", "format", "gmatch", "gsub", "len", "lower", "match", "rep",
               "reverse", "sub", "upper"});
  ReplaceStringFunctions(lua);
  lua_setfield(lua, -2, "string");

  PushLibrary(lua, luaopen_table, {"concat", "insert", "move", "pack", "remove", "sort", "unpack"});
  ReplaceTableFunctions(lua);
  lua_setfield(lua, -2, "table");

  PushLibrary(lua, luaopen_utf8, {"char", "charpattern", "codepoint", "len", "offset"});
  Replace(lua, {{"codepoint", ChargedBySize}, {"len", ChargedBySize}, {"offset", ChargedBySize}});
  lua_setfield(lua, -2, "utf8");
  lua_pop(lua, 1);

  OpenOperators(lua);
  PushOwnChunk(lua, kCatchers);
  lua_pushcfunction(lua, Caught);
  lua_call(lua, 1, 0);
}

// All the script's functions share the chunk's _ENV, which becomes an empty stand-in. _G stays the
// real table, so that `pairs` and `rawget` work on it, and can refuse only new names.
void SealGlobals(lua_State* lua, int chunk) {
  const int top = lua_gettop(lua);
  lua_getupvalue(lua, chunk, 1);
  if (lua_istable(lua, -1)) {
    const int globals = lua_gettop(lua);
    lua_newtable(lua);
    PushSeal(lua);
    lua_pushvalue(lua, globals);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_setupvalue(lua, chunk, 1);
    if (lua_getmetatable(lua, globals) == 0) {
      PushSeal(lua);
      lua_setmetatable(lua, globals);
    }
  }
  lua_settop(lua, top);
}

void PushOwnChunk(lua_State* lua, const char* source) {
  if (luaL_loadbufferx(lua, source, std::strlen(source), "=sandbox", "t") != LUA_OK) lua_error(lua);
}

}  // namespace scoresheet::script
