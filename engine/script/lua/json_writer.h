// From Lua's tables to JSON. plain_json.h says how integer keys are written.

#pragma once

#include <lua.hpp>
#include <string>

#include "engine/script/lua/loaded_state.h"
#include "engine/script/value.h"

namespace scoresheet::script {

// As Value::ToJson, for the value at `index`, but it raises its errors. `loaded` makes a state
// quicker to write, and changes nothing else: the text, the errors and the steps are the same.
std::string WriteObject(lua_State* lua, int index, const Output& output,
                        const LoadedState* loaded = nullptr);

}  // namespace scoresheet::script
