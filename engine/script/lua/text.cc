#include "engine/script/lua/text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/script/lua/matcher.h"
#include "engine/script/lua/meter.h"
#include "engine/script/lua/stack.h"

namespace scoresheet::script {
namespace {

bool HasAddress(lua_State* lua, int index) { return lua_type(lua, index) >= LUA_TTABLE; }

int Format(lua_State* lua) {
  const std::string_view format = CheckText(lua, 1);
  const int arguments = lua_gettop(lua);
  ChargeBytes(lua, format.size());
  int argument = 1;
  for (size_t at = format.find('%'); at < format.size(); at = format.find('%', at + 1)) {
    at = format.find_first_not_of("-+ #.0123456789", at + 1);
    if (at == std::string_view::npos) break;
    const char conversion = format[at];
    if (conversion == '%' || ++argument > arguments) continue;
    const bool fraction =
        lua_type(lua, argument) == LUA_TNUMBER && lua_isinteger(lua, argument) == 0;
    if (conversion == 'p' || absl::ascii_tolower(conversion) == 'a' ||
        (conversion == 'q' && fraction)) {
      Fail(lua, "the sandbox has no '%{}' for this value: it varies by platform", conversion);
    }
    if (conversion == 's' && HasAddress(lua, argument)) {
      PushWithoutAddress(lua, argument);
      lua_replace(lua, argument);
      lua_settop(lua, arguments);
    }
    Charge(lua, 16);
  }
  return CallOriginal(lua);
}

int Rep(lua_State* lua) {
  // Memory bounds a long result, but not the loop that makes an empty one.
  ChargeBytes(lua, std::max<lua_Integer>(luaL_checkinteger(lua, 2), 0));
  return CallOriginal(lua);
}

int Byte(lua_State* lua) {
  const int results = CallOriginal(lua);
  Charge(lua, results);
  return results;
}

// An `init` argument as an offset from 0, which may be past the end.
size_t StartOffset(lua_State* lua, int argument, size_t size) {
  const lua_Integer init = luaL_optinteger(lua, argument, 1);
  if (init >= 0) return std::max<lua_Integer>(init, 1) - 1;
  return std::max<lua_Integer>(static_cast<lua_Integer>(size) + init, 0);
}

bool TakeAnchor(std::string_view& pattern) {
  const bool anchored = pattern.starts_with('^');
  if (anchored) pattern.remove_prefix(1);
  return anchored;
}

int PushSpan(lua_State* lua, size_t start, size_t end) {
  lua_pushinteger(lua, static_cast<lua_Integer>(start) + 1);
  lua_pushinteger(lua, static_cast<lua_Integer>(end));
  return 2;
}

// string.find if kFind, or else string.match.
template <bool kFind>
int Search(lua_State* lua) {
  const std::string_view text = CheckText(lua, 1);
  std::string_view pattern = CheckText(lua, 2);
  ChargeBytes(lua, pattern.size());
  const bool plain = kFind && (lua_toboolean(lua, 4) != 0 ||
                               pattern.find_first_of("^$*+?.([%-") == std::string_view::npos);
  const bool anchored = !plain && TakeAnchor(pattern);
  Matcher matcher(lua, text, pattern);
  for (size_t at = StartOffset(lua, 3, text.size()); at <= text.size(); ++at) {
    if (plain) {
      ChargeBytes(lua, pattern.size() / 8);
      if (text.substr(at).starts_with(pattern)) return PushSpan(lua, at, at + pattern.size());
    } else if (const std::optional<size_t> end = matcher.MatchAt(at)) {
      if (!kFind) return matcher.PushCaptures();
      const int span = PushSpan(lua, at, *end);
      return span + (matcher.has_captures() ? matcher.PushCaptures() : 0);
    }
    if (anchored) break;
  }
  lua_pushnil(lua);
  return 1;
}

// Its upvalues are the text, the pattern, where to go on from, and whether a match ended there.
int NextMatch(lua_State* lua) {
  const std::string_view text = ToText(lua, lua_upvalueindex(1));
  const auto from = static_cast<size_t>(lua_tointeger(lua, lua_upvalueindex(3)));
  Matcher matcher(lua, text, ToText(lua, lua_upvalueindex(2)));
  for (size_t at = from; at <= text.size(); ++at) {
    const std::optional<size_t> end = matcher.MatchAt(at);
    if (!end || (*end == from && lua_toboolean(lua, lua_upvalueindex(4)) != 0)) continue;
    lua_pushinteger(lua, static_cast<lua_Integer>(*end));
    lua_replace(lua, lua_upvalueindex(3));
    lua_pushboolean(lua, 1);
    lua_replace(lua, lua_upvalueindex(4));
    return matcher.PushCaptures();
  }
  return 0;
}

int Gmatch(lua_State* lua) {
  const size_t start = StartOffset(lua, 3, CheckText(lua, 1).size());
  CheckText(lua, 2);
  lua_settop(lua, 2);
  lua_pushinteger(lua, static_cast<lua_Integer>(start));
  lua_pushboolean(lua, 0);
  lua_pushcclosure(lua, NextMatch, 4);
  return 1;
}

// Appends what gsub's third argument makes of the match `whole`.
void AddReplacement(lua_State* lua, const Matcher& matcher, std::string_view whole,
                    luaL_Buffer& out) {
  constexpr int kReplacement = 3;
  if (lua_isstring(lua, kReplacement) != 0) {
    const std::string_view text = ToText(lua, kReplacement);
    for (size_t i = 0; i < text.size(); ++i) {
      Charge(lua, 1);
      if (text[i] != '%' || (++i < text.size() && text[i] == '%')) {
        luaL_addchar(&out, text[i]);
      } else if (i == text.size() || !absl::ascii_isdigit(text[i])) {
        Fail(lua, "invalid use of '%' in replacement string");
      } else if (text[i] == '0') {
        luaL_addlstring(&out, whole.data(), whole.size());
      } else {
        matcher.PushCapture(text[i] - '1');
        luaL_addvalue(&out);
      }
    }
    return;
  }
  if (lua_istable(lua, kReplacement)) {
    matcher.PushCapture(0);
    lua_gettable(lua, kReplacement);
  } else {
    lua_pushvalue(lua, kReplacement);
    lua_call(lua, matcher.PushCaptures(), 1);
  }
  if (lua_toboolean(lua, -1) == 0) {
    lua_pop(lua, 1);
    PushText(lua, whole);
  } else if (lua_isstring(lua, -1) == 0) {
    Fail(lua, "invalid replacement value (a {})", luaL_typename(lua, -1));
  }
  luaL_addvalue(&out);
}

int Gsub(lua_State* lua) {
  const std::string_view text = CheckText(lua, 1);
  std::string_view pattern = CheckText(lua, 2);
  luaL_argexpected(lua, lua_isstring(lua, 3) || lua_istable(lua, 3) || lua_isfunction(lua, 3), 3,
                   "string/function/table");
  const lua_Integer most = luaL_optinteger(lua, 4, LUA_MAXINTEGER);
  const bool anchored = TakeAnchor(pattern);
  Matcher matcher(lua, text, pattern);
  luaL_Buffer out;
  luaL_buffinit(lua, &out);
  lua_Integer count = 0;
  size_t at = 0;
  for (std::optional<size_t> last_end; count < most;) {
    if (const std::optional<size_t> end = matcher.MatchAt(at); end && end != last_end) {
      AddReplacement(lua, matcher, text.substr(at, *end - at), out);
      ++count;
      last_end = at = *end;
    } else if (at < text.size()) {
      luaL_addchar(&out, text[at++]);
    } else {
      break;
    }
    if (anchored) break;
  }
  luaL_addlstring(&out, text.data() + at, text.size() - at);
  luaL_pushresult(&out);
  lua_pushinteger(lua, count);
  return 2;
}

}  // namespace

void PushWithoutAddress(lua_State* lua, int index) {
  if (HasAddress(lua, index) && luaL_getmetafield(lua, index, "__tostring") == LUA_TNIL) {
    lua_pushstring(lua, luaL_typename(lua, index));
  } else {
    luaL_tolstring(lua, index, nullptr);
  }
}

int ToString(lua_State* lua) {
  luaL_checkany(lua, 1);
  Charge(lua, 8);
  PushWithoutAddress(lua, 1);
  return 1;
}

int ChargedBySize(lua_State* lua) {
  if (lua_type(lua, 1) == LUA_TSTRING) ChargeBytes(lua, lua_rawlen(lua, 1));
  return CallOriginal(lua);
}

void ReplaceStringFunctions(lua_State* lua) {
  Replace(lua, {{"byte", Byte},
                {"find", Search<true>},
                {"format", Format},
                {"gmatch", Gmatch},
                {"gsub", Gsub},
                {"match", Search<false>},
                {"rep", Rep}});
}

}  // namespace scoresheet::script
