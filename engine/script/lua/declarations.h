// Reads the table that a script returns.

#pragma once

#include <array>
#include <lua.hpp>
#include <string_view>

#include "engine/script/runtime.h"

namespace scoresheet::script {

// Where each hook is defined.
using HookLines = std::array<int, kHooks.size()>;

// `declared` has its API version.
void ReadDeclarations(lua_State* lua, Declarations& declared, HookLines& lines);

// Raises an error for a field that is nearly one that the table lacks, and that `source` names only
// once. A script may keep its own helpers there, but it would use them.
void CheckSpelling(lua_State* lua, std::string_view source);

}  // namespace scoresheet::script
