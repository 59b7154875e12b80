#include "engine/script/lua/operators.h"

#include <algorithm>
#include <cmath>

#include "engine/core/status.h"
#include "engine/script/lua/meter.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/tables.h"

namespace scoresheet::script {
namespace {

// The size of the [==[ long bracket ]==] that `text` starts with, or 0.
size_t LongBracketSize(std::string_view text) {
  if (!text.starts_with('[')) return 0;
  const size_t second = text.find_first_not_of('=', 1);
  if (second == std::string_view::npos || text[second] != '[') return 0;
  const std::string closer = "]" + std::string(second - 1, '=') + "]";
  const size_t end = text.find(closer, second);
  return end == std::string_view::npos ? text.size() : end + closer.size();
}

// The size of the comment or string that `text` starts with, or else 1.
size_t TokenSize(std::string_view text) {
  if (text.starts_with("--")) {
    const size_t block = LongBracketSize(text.substr(2));
    return block > 0 ? 2 + block : std::min(text.find_first_of("\r\n"), text.size());
  }
  if (text[0] == '"' || text[0] == '\'') {
    size_t end = 1;
    while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  return std::max<size_t>(LongBracketSize(text), 1);
}

lua_Number Operand(lua_State* lua, int index) {
  if (lua_isnumber(lua, index) == 0) {
    Fail(lua, "attempt to perform arithmetic on a {} value", luaL_typename(lua, index));
  }
  return lua_tonumber(lua, index);
}

// Uses only operations that IEEE 754 rounds exactly.
lua_Number Power(lua_State* lua, lua_Number base, lua_Number exponent) {
  if (exponent == 0.5) return std::sqrt(base);
  if (exponent != std::trunc(exponent) || std::abs(exponent) > 0x1p53) {
    Fail(lua, "the exponent of ^ must be a whole number or 0.5: other powers vary by platform");
  }
  lua_Number power = 1;
  for (auto bits = static_cast<uint64_t>(std::abs(exponent)); bits != 0; bits >>= 1) {
    if ((bits & 1) != 0) power *= base;
    base *= base;
  }
  return exponent < 0 ? 1 / power : power;
}

int OnCaret(lua_State* lua) {
  Charge(lua, 4);
  if (lua_type(lua, 2) == LUA_TUSERDATA) {  // x^(the exponent below)
    const lua_Number exponent = *static_cast<lua_Number*>(lua_touserdata(lua, 2));
    lua_pushnumber(lua, Power(lua, Operand(lua, 1), exponent));
  } else if (lua_toboolean(lua, 1) != 0) {  // true^list
    lua_pushinteger(lua, Length(lua, 2));
  } else {  // false^y: wraps the exponent, so that x^ comes back here.
    const lua_Number exponent = Operand(lua, 2);
    *static_cast<lua_Number*>(lua_newuserdatauv(lua, sizeof(exponent), 0)) = exponent;
    lua_getmetatable(lua, 1);
    lua_setmetatable(lua, -2);
  }
  return 1;
}

}  // namespace

std::string RewriteOperators(std::string_view source) {
  std::string rewritten;
  while (!source.empty()) {
    const std::string_view token = source.substr(0, TokenSize(source));
    rewritten += token == "#" ? " true^" : token == "^" ? "^false^" : token;
    source.remove_prefix(token.size());
  }
  return rewritten;
}

std::optional<size_t> FindNonUtf8String(std::string_view source) {
  for (size_t line = 1; !source.empty();) {
    const std::string_view token = source.substr(0, TokenSize(source));
    if (token.size() > 1 && !token.starts_with("--") && !IsUtf8(token)) return line;
    line += std::ranges::count(token, '\n');
    source.remove_prefix(token.size());
  }
  return std::nullopt;
}

void OpenOperators(lua_State* lua) {
  lua_pushboolean(lua, 1);
  lua_newtable(lua);
  lua_pushcfunction(lua, OnCaret);
  lua_setfield(lua, -2, "__pow");
  lua_setmetatable(lua, -2);
  lua_pop(lua, 1);
}

}  // namespace scoresheet::script
