#pragma once

#include <lua.hpp>

namespace scoresheet::script {

// Gives an empty interpreter the globals that a script may use.
void OpenLibrary(lua_State* lua);

// From now on, setting a global is a fault. The script's top level, which has run, is at `chunk`.
void SealGlobals(lua_State* lua, int chunk);

// Compiles Lua source of the sandbox's own, and pushes it as a function.
void PushOwnChunk(lua_State* lua, const char* source);

}  // namespace scoresheet::script
