#pragma once

#include <lua.hpp>

namespace scoresheet::script {

// `tostring`, without addresses: for the value at `index`, and as a Lua function.
void PushWithoutAddress(lua_State* lua, int index);
int ToString(lua_State* lua);

// Runs the stock function, having paid for the size of its first argument. For `Replace`.
int ChargedBySize(lua_State* lua);

// Replaces stock functions in the `string` table, which is on top of the stack.
void ReplaceStringFunctions(lua_State* lua);

}  // namespace scoresheet::script
