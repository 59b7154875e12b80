// What a script may learn of a table depends on its contents alone, never on its layout.

#pragma once

#include <lua.hpp>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"

namespace scoresheet::script {

// Ordered as `pairs` visits them: integers, then strings by their bytes, then false and true.
using Key = std::variant<lua_Integer, std::string_view, bool>;

// Empty if the table has a key of another type.
std::optional<std::vector<Key>> SortedKeys(lua_State* lua, int table);

struct Entry {
  Key key;
  std::optional<Key> scalar;  // Its value, if that is of a key's type. Any other must be looked up.
  uint64_t prefix = 0;        // Of the key, which settles most comparisons.
};
using Entries = absl::InlinedVector<Entry, 8>;

// As SortedKeys, and for the same steps. False if the table has a key of another type.
bool ListEntries(lua_State* lua, int table, Entries& entries);

// Takes the steps that listing so many would.
void ChargeForEntries(lua_State* lua, size_t count);

void PushKey(lua_State* lua, const Key& key);

// What `#` gives for the value at `index`, which counts from the bottom of the stack.
lua_Integer Length(lua_State* lua, int index);

// Where work on a whole list ends: at its last item, so that a hole loses nothing in silence. `#`
// cannot afford to look for that, and sandbox 1 stops where `#` does.
lua_Integer ListEnd(lua_State* lua, int table);

// Each replaces stock functions in the table on top of the stack: the globals, and `table`.
void ReplaceTraversal(lua_State* lua);
void ReplaceTableFunctions(lua_State* lua);

}  // namespace scoresheet::script
