#include "engine/script/lua/declarations.h"

#include <vector>

#include "engine/core/limits.h"
#include "engine/script/lua/json_writer.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/tables.h"
#include "engine/script/spelling.h"

namespace scoresheet::script {
namespace {

// Whether the table at index 1 has this field, which is then on top of the stack.
bool HasField(lua_State* lua, const char* name, int type) {
  lua_settop(lua, 1);
  const int found = PushField(lua, 1, name);
  if (found != LUA_TNIL && found != type) {
    Fail(lua, "`{}` must be a {}, not a {}", name, lua_typename(lua, type),
         lua_typename(lua, found));
  }
  return found == type;
}

bool IsSet(lua_State* lua, const char* name) {
  return HasField(lua, name, LUA_TBOOLEAN) && lua_toboolean(lua, -1) != 0;
}

void ReadSeatRange(lua_State* lua, Declarations& declared) {
  const int type = PushField(lua, 1, "seats");
  if (type == LUA_TNIL) return;
  if (type == LUA_TTABLE) {
    PushField(lua, -1, "min");
    PushField(lua, -2, "max");
  } else {
    lua_pushvalue(lua, -1);
  }
  declared.min_seats = lua_tointeger(lua, -2);
  declared.max_seats = lua_tointeger(lua, -1);
}

}  // namespace

void ReadDeclarations(lua_State* lua, Declarations& declared, HookLines& lines) {
  PushRuleset(lua);
  if (HasField(lua, "name", LUA_TSTRING)) declared.name = ToText(lua, -1);
  if (HasField(lua, "summary", LUA_TSTRING)) declared.summary = ToText(lua, -1);
  declared.public_setup = IsSet(lua, "public_setup");
  if (declared.api_version >= 2 && IsSet(lua, "fractional_actions")) {
    declared.action_form = Form::kFractionalAction;
  }
  if (HasField(lua, "profile", LUA_TTABLE)) {
    declared.profile = WriteObject(lua, -1, {"profile", limits::kProfileBytes, Form::kProfile});
  }
  ReadSeatRange(lua, declared);

  for (size_t hook = 0; hook < kHooks.size(); ++hook) {
    const HookInfo& info = kHooks[hook];
    if (info.api_version > declared.api_version) continue;
    // A script that is older than a hook may keep data of its own under that name.
    if (info.api_version > 1 && PushField(lua, 1, info.name) != LUA_TFUNCTION) continue;
    if (!HasField(lua, info.name, LUA_TFUNCTION)) continue;
    lua_Debug function;
    lua_getinfo(lua, ">S", &function);
    lines[hook] = function.linedefined;
    declared.hooks.set(hook);
  }
}

void CheckSpelling(lua_State* lua, std::string_view source) {
  PushRuleset(lua);
  const std::vector<Key> keys = SortedKeys(lua, 1).value_or(std::vector<Key>());
  const auto check = [&](const char* known, bool is_function) {
    lua_settop(lua, 1);
    if (PushField(lua, 1, known) != LUA_TNIL) return;
    for (const Key& key : keys) {
      const auto* name = std::get_if<std::string_view>(&key);
      if (name == nullptr || !IsMisspelling(*name, known, source)) continue;
      lua_settop(lua, 1);
      PushKey(lua, key);
      if ((lua_rawget(lua, 1) == LUA_TFUNCTION) == is_function) {
        Fail(lua, "nothing uses its `{}`: did you mean `{}`?", Printable(*name), known);
      }
    }
  };
  for (const HookInfo& hook : kHooks) check(hook.name, /*is_function=*/true);
  for (const char* field : {"summary", "seats", "profile", "public_setup", "fractional_actions"}) {
    check(field, /*is_function=*/false);
  }
}

}  // namespace scoresheet::script
