// Two of Lua's operators may answer differently from run to run. `#` on a table with holes depends
// on the table's layout in memory, and `^` on the C library's `pow`. Lua has no hook for either, so
// the source is rewritten to reach a metamethod that all booleans share:
//
//   #list    becomes   true^list
//   x^y      becomes   x^false^y
//
// `^` binds tightest and to the right, so neither form needs parentheses, or a parser to place
// them.

#pragma once

#include <lua.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace scoresheet::script {

// Leaves strings, comments and line numbers as they are.
std::string RewriteOperators(std::string_view source);

// Where the first string starts whose own bytes are not UTF-8.
std::optional<size_t> FindNonUtf8String(std::string_view source);

// Sets the metamethod that rewritten source needs.
void OpenOperators(lua_State* lua);

}  // namespace scoresheet::script
