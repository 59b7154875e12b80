#include "engine/script/lua/declarations.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "engine/core/limits.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/tables.h"
#include "engine/script/lua/values.h"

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

// Whether so many insertions, deletions, substitutions and transpositions can make `a` into `b`.
bool WithinEdits(std::string_view a, std::string_view b, int edits) {
  while (!a.empty() && !b.empty() && a.front() == b.front()) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  if (a.empty() || b.empty()) return std::ssize(a) + std::ssize(b) <= edits;
  if (edits == 0) return false;
  const auto skipping = [&](size_t of_a, size_t of_b) {
    return WithinEdits(a.substr(of_a), b.substr(of_b), edits - 1);
  };
  const bool transposed = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return skipping(1, 0) || skipping(0, 1) || skipping(1, 1) || (transposed && skipping(2, 2));
}

bool Resembles(std::string_view name, std::string_view known) {
  const auto letters = [](std::string_view word) {
    return absl::AsciiStrToLower(absl::StrReplaceAll(std::string(word), {{"_", ""}}));
  };
  constexpr size_t kLongName = 8;
  return WithinEdits(letters(name), letters(known), known.size() < kLongName ? 1 : 2);
}

size_t CountWord(std::string_view source, std::string_view word) {
  const auto in_word = [&](size_t at) {
    return at < source.size() && (absl::ascii_isalnum(source[at]) || source[at] == '_');
  };
  size_t count = 0;
  for (size_t at = source.find(word); at < source.size(); at = source.find(word, at + 1)) {
    if (!in_word(at - 1) && !in_word(at + word.size())) ++count;
  }
  return count;
}

}  // namespace

void ReadDeclarations(lua_State* lua, Declarations& declared, HookLines& lines) {
  PushRuleset(lua);
  if (HasField(lua, "name", LUA_TSTRING)) declared.name = ToText(lua, -1);
  if (HasField(lua, "summary", LUA_TSTRING)) declared.summary = ToText(lua, -1);
  declared.public_setup = IsSet(lua, "public_setup");
  declared.fractional_actions = declared.api_version >= 2 && IsSet(lua, "fractional_actions");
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
      if (name == nullptr || !Resembles(*name, known)) continue;
      lua_settop(lua, 1);
      PushKey(lua, key);
      if ((lua_rawget(lua, 1) == LUA_TFUNCTION) == is_function && CountWord(source, *name) == 1) {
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
