// Binds the rules API of api.h to Lua.

#pragma once

#include <lua.hpp>

#include "engine/script/api.h"

namespace scoresheet::script {

// Makes `ctx`, and the library functions that reach a call: print and math.random. Every call gets
// the same `ctx`, which is as good as new after the heap's rewind.
void OpenApi(lua_State* lua);

// What those functions act on, until the heap is rewound.
void SetCall(lua_State* lua, Call* call);

void PushContext(lua_State* lua, const Call& call);

// Raises an error if the script changed the `profile` of the `ctx` at that index.
void CheckProfileUnchanged(lua_State* lua, int ctx, const Call& call);

}  // namespace scoresheet::script
