#pragma once

#include <lua.hpp>

namespace scoresheet::script {

// A Lua C function, which takes one of the script's closures. It reads the bytecode, and raises an
// error if that assigns to a global or an upvalue, or to a table that it got from one. It does not
// follow a table that is passed to another function, other than `table.insert` and `table.remove`.
int CheckAssignments(lua_State* lua);

}  // namespace scoresheet::script
