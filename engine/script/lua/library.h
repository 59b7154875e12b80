#pragma once

#include <lua.hpp>

namespace scoresheet::script {

// Gives an empty interpreter the globals that a script may use.
void OpenLibrary(lua_State* lua);

// Compiles Lua source of the sandbox's own, and pushes it as a function.
void PushOwnChunk(lua_State* lua, const char* source);

}  // namespace scoresheet::script
