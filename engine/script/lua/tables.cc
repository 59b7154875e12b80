#include "engine/script/lua/tables.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "engine/script/lua/meter.h"
#include "engine/script/lua/stack.h"

namespace scoresheet::script {
namespace {

constexpr char kUnordered[] =
    "only integer, string and boolean keys have an order to visit them in";

constexpr uint64_t kStepsPerKey = 2;

uint64_t StepsToSort(size_t count) { return count * std::bit_width(count) / 4; }

inline std::optional<Key> ToKey(lua_State* lua, int index) {
  const int type = lua_type(lua, index);
  if (type == LUA_TSTRING) return ToText(lua, index);
  if (type == LUA_TNUMBER && lua_isinteger(lua, index) != 0) return lua_tointeger(lua, index);
  if (type == LUA_TBOOLEAN) return lua_toboolean(lua, index) != 0;
  return std::nullopt;
}

// Visits each key with its value on top of the stack, and says whether all were of a key's type.
// This is Lua's own order, which must not show: so a bad key does not cut the count short.
bool VisitUnsorted(lua_State* lua, int table, auto visit) {
  bool ordered = true;
  for (lua_pushnil(lua); lua_next(lua, table) != 0; lua_pop(lua, 1)) {
    Charge(lua, kStepsPerKey);
    const std::optional<Key> key = ToKey(lua, -2);
    if (key) visit(*key);
    ordered = ordered && key;
  }
  return ordered;
}

std::optional<std::vector<Key>> UnsortedKeys(lua_State* lua, int table) {
  std::vector<Key> keys;
  if (!VisitUnsorted(lua, table, [&](const Key& key) { keys.push_back(key); })) return std::nullopt;
  return keys;
}

// A number that orders as the key does, but for ties.
uint64_t PrefixOf(const Key& key) {
  const auto* text = std::get_if<std::string_view>(&key);
  if (text == nullptr) return std::holds_alternative<bool>(key) ? UINT64_MAX : 0;
  uint64_t prefix = 0;
  for (int shift = 64; const unsigned char byte : text->substr(0, sizeof(prefix))) {
    prefix |= uint64_t{byte} << (shift -= 8);
  }
  return prefix;
}

void ChargeAndSort(lua_State* lua, auto& items, auto less) {
  Charge(lua, StepsToSort(items.size()));
  if (!std::ranges::is_sorted(items, less)) std::ranges::sort(items, less);
}

// A border, found by doubling from 1 and then halving.
lua_Integer RawLength(lua_State* lua, int table) {
  const auto has = [&](lua_Integer index) {
    Charge(lua, 1);
    const bool present = lua_rawgeti(lua, table, index) != LUA_TNIL;
    lua_pop(lua, 1);
    return present;
  };
  lua_Integer present = 0;
  lua_Integer absent = 1;
  for (; has(absent); absent *= 2) {
    if (absent > LUA_MAXINTEGER / 2) Fail(lua, "the table is too long to measure");
    present = absent;
  }
  while (absent - present > 1) {
    const lua_Integer middle = std::midpoint(present, absent);
    (has(middle) ? present : absent) = middle;
  }
  return present;
}

int RawLen(lua_State* lua) {
  if (!lua_istable(lua, 1)) return CallOriginal(lua);
  lua_pushinteger(lua, RawLength(lua, 1));
  return 1;
}

int Next(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, 2);
  const std::optional<Key> after = ToKey(lua, 2);
  const std::optional<std::vector<Key>> keys = UnsortedKeys(lua, 1);
  if (!keys || (!after && !lua_isnil(lua, 2))) Raise(lua, kUnordered);
  const Key* next = nullptr;
  for (const Key& key : *keys) {
    if ((!after || *after < key) && (next == nullptr || key < *next)) next = &key;
  }
  if (next == nullptr) {
    lua_pushnil(lua);
    return 1;
  }
  PushKey(lua, *next);
  lua_pushvalue(lua, -1);
  lua_rawget(lua, 1);
  return 2;
}

// Its upvalues are the table, the list of its keys, and how many of those have been visited.
int NextPair(lua_State* lua) {
  lua_Integer visited = lua_tointeger(lua, lua_upvalueindex(3));
  while (lua_rawgeti(lua, lua_upvalueindex(2), ++visited) != LUA_TNIL) {
    Charge(lua, 1);
    lua_pushvalue(lua, -1);
    if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL) {
      lua_pushinteger(lua, visited);
      lua_replace(lua, lua_upvalueindex(3));
      return 2;
    }
    lua_pop(lua, 2);  // The loop has removed it.
  }
  return 1;
}

// Pushes a list of the keys of the table at index 1.
void PushKeyList(lua_State* lua) {
  const std::optional<std::vector<Key>> keys = SortedKeys(lua, 1);
  if (!keys) Raise(lua, kUnordered);
  lua_createtable(lua, static_cast<int>(keys->size()), 0);
  for (lua_Integer place = 0; const Key& key : *keys) {
    PushKey(lua, key);
    lua_rawseti(lua, -2, ++place);
  }
}

// Answers as `next` does, whatever it is asked. The upvalues of NextPair only make a loop quick.
int NextOfAny(lua_State* lua) {
  lua_settop(lua, 2);
  if (lua_rawequal(lua, 1, lua_upvalueindex(1)) == 0) return Next(lua);
  if (lua_isnil(lua, 2)) {
    PushKeyList(lua);
    lua_replace(lua, lua_upvalueindex(2));
    lua_pushinteger(lua, 0);
    lua_replace(lua, lua_upvalueindex(3));
    return NextPair(lua);
  }
  if (lua_isnil(lua, lua_upvalueindex(2))) return Next(lua);
  lua_rawgeti(lua, lua_upvalueindex(2), lua_tointeger(lua, lua_upvalueindex(3)));
  return lua_rawequal(lua, 2, -1) != 0 ? NextPair(lua) : Next(lua);
}

int Pairs(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) return CallOriginal(lua);
  const bool single_use = InSandbox1(lua);
  lua_pushvalue(lua, 1);
  if (single_use) {
    PushKeyList(lua);
  } else {
    lua_pushnil(lua);
  }
  lua_pushinteger(lua, 0);
  lua_pushcclosure(lua, single_use ? NextPair : NextOfAny, 3);
  lua_pushvalue(lua, 1);
  lua_pushnil(lua);
  return 3;
}

// The length of the first argument, by `measure`.
lua_Integer ListLength(lua_State* lua, lua_Integer (*measure)(lua_State*, int) = Length) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  const lua_Integer length = measure(lua, 1);
  luaL_argcheck(lua, length >= 0 && length < LUA_MAXINTEGER, 1, "its length is out of range");
  return length;
}

void ChargeRange(lua_State* lua, lua_Integer first, lua_Integer last) {
  if (first < last) Charge(lua, static_cast<uint64_t>(last) - static_cast<uint64_t>(first));
}

int Insert(lua_State* lua) {
  const lua_Integer end = ListLength(lua) + 1;
  const int arguments = lua_gettop(lua);
  if (arguments != 2 && arguments != 3) Fail(lua, "wrong number of arguments to 'insert'");
  const lua_Integer place = arguments == 3 ? luaL_checkinteger(lua, 2) : end;
  luaL_argcheck(lua, place >= 1 && place <= end, 2, "position out of bounds");
  ChargeRange(lua, place, end);
  for (lua_Integer i = end; i > place; --i) {
    lua_geti(lua, 1, i - 1);
    lua_seti(lua, 1, i);
  }
  lua_seti(lua, 1, place);
  return 0;
}

int Remove(lua_State* lua) {
  const lua_Integer last = ListLength(lua);
  lua_Integer place = luaL_optinteger(lua, 2, last);
  luaL_argcheck(lua, place == last || (place >= 1 && place <= last + 1), 2,
                "position out of bounds");
  ChargeRange(lua, place, last);
  lua_geti(lua, 1, place);
  for (; place < last; ++place) {
    lua_geti(lua, 1, place + 1);
    lua_seti(lua, 1, place);
  }
  lua_pushnil(lua);
  lua_seti(lua, 1, place);
  return 1;
}

// For concat and unpack, whose last two arguments are a range: fills in its end, and pays for it.
template <int kFirstArgument>
int OverRange(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, kFirstArgument + 1);
  if (lua_isnil(lua, -1)) {
    lua_pushinteger(lua, ListLength(lua, ListEnd));
    lua_replace(lua, -2);
  }
  ChargeRange(lua, luaL_optinteger(lua, kFirstArgument, 1),
              luaL_checkinteger(lua, kFirstArgument + 1));
  return CallOriginal(lua);
}

int Move(lua_State* lua) {
  ChargeRange(lua, luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3));
  return CallOriginal(lua);
}

// A merge sort of our own: even the order of comparisons is something a script can see.
int Sort(lua_State* lua) {
  constexpr int kList = 1;
  constexpr int kLess = 2;
  constexpr int kCopy = 3;
  const lua_Integer size = ListLength(lua, ListEnd);
  lua_settop(lua, kLess);
  if (!lua_isnil(lua, kLess)) luaL_checktype(lua, kLess, LUA_TFUNCTION);
  Charge(lua, size);
  lua_createtable(lua, static_cast<int>(size), 0);
  std::vector<lua_Integer> order;
  for (lua_Integer i = 1; i <= size; ++i) {
    lua_geti(lua, kList, i);
    lua_rawseti(lua, kCopy, i);
    order.push_back(i);
  }

  const auto less = [lua](lua_Integer a, lua_Integer b) {
    Charge(lua, 4);
    lua_settop(lua, kCopy);
    lua_pushvalue(lua, kLess);
    lua_rawgeti(lua, kCopy, a);
    lua_rawgeti(lua, kCopy, b);
    if (lua_isnil(lua, kLess)) return lua_compare(lua, -2, -1, LUA_OPLT) != 0;
    lua_call(lua, 2, 1);
    return lua_toboolean(lua, -1) != 0;
  };
  std::vector<lua_Integer> merged(order.size());
  for (lua_Integer run = 1; run < size; run *= 2, order.swap(merged)) {
    for (lua_Integer start = 0; start < size; start += 2 * run) {
      const lua_Integer middle = std::min(start + run, size);
      const lua_Integer end = std::min(middle + run, size);
      for (lua_Integer left = start, right = middle, out = start; out < end; ++out) {
        const bool from_right = left == middle || (right < end && less(order[right], order[left]));
        merged[out] = order[from_right ? right++ : left++];
      }
    }
  }
  for (lua_Integer i = 1; i <= size; ++i) {
    lua_rawgeti(lua, kCopy, order[i - 1]);
    lua_seti(lua, kList, i);
  }
  return 0;
}

}  // namespace

std::optional<std::vector<Key>> SortedKeys(lua_State* lua, int table) {
  std::optional<std::vector<Key>> keys = UnsortedKeys(lua, lua_absindex(lua, table));
  if (keys) ChargeAndSort(lua, *keys, std::less());
  return keys;
}

bool ListEntries(lua_State* lua, int table, Entries& entries) {
  const auto add = [&](const Key& key) { entries.push_back({key, ToKey(lua, -1), PrefixOf(key)}); };
  if (!VisitUnsorted(lua, lua_absindex(lua, table), add)) return false;
  ChargeAndSort(lua, entries, [](const Entry& a, const Entry& b) {
    return a.prefix != b.prefix ? a.prefix < b.prefix : a.key < b.key;
  });
  return true;
}

void ChargeForEntries(lua_State* lua, size_t count) {
  Charge(lua, kStepsPerKey * count + StepsToSort(count));
}

void PushKey(lua_State* lua, const Key& key) {
  if (const auto* integer = std::get_if<lua_Integer>(&key)) lua_pushinteger(lua, *integer);
  if (const auto* text = std::get_if<std::string_view>(&key)) PushText(lua, *text);
  if (const auto* flag = std::get_if<bool>(&key)) lua_pushboolean(lua, *flag ? 1 : 0);
}

lua_Integer Length(lua_State* lua, int index) {
  if (lua_istable(lua, index)) {
    if (luaL_getmetafield(lua, index, "__len") == LUA_TNIL) return RawLength(lua, index);
    lua_pop(lua, 1);
  } else if (lua_type(lua, index) != LUA_TSTRING) {
    Fail(lua, "attempt to get length of a {} value", luaL_typename(lua, index));
  }
  return luaL_len(lua, index);
}

lua_Integer ListEnd(lua_State* lua, int table) {
  if (InSandbox1(lua)) return Length(lua, table);
  if (luaL_getmetafield(lua, table, "__len") != LUA_TNIL) {
    lua_pop(lua, 1);
    return Length(lua, table);
  }
  lua_Integer last = 0;
  for (lua_pushnil(lua); lua_next(lua, table) != 0; lua_pop(lua, 1)) {
    Charge(lua, 1);
    if (lua_isinteger(lua, -2) != 0) last = std::max(last, lua_tointeger(lua, -2));
  }
  return last;
}

void ReplaceTraversal(lua_State* lua) {
  Replace(lua, {{"next", Next}, {"pairs", Pairs}, {"rawlen", RawLen}});
}

void ReplaceTableFunctions(lua_State* lua) {
  Replace(lua, {{"concat", OverRange<3>},
                {"insert", Insert},
                {"move", Move},
                {"remove", Remove},
                {"sort", Sort},
                {"unpack", OverRange<2>}});
}

}  // namespace scoresheet::script
