// What a script may learn of a table depends on its contents alone, never on its layout.

#pragma once

#include <lua.hpp>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

namespace scoresheet::script {

// Ordered as `pairs` visits them: integers, then strings by their bytes, then false and true.
using Key = std::variant<lua_Integer, std::string_view, bool>;

// Empty if the table has a key of another type.
std::optional<std::vector<Key>> SortedKeys(lua_State* lua, int table);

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
