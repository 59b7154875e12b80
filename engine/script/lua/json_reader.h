// From JSON to Lua's tables. plain_json.h says how integer keys are written.

#pragma once

#include <lua.hpp>

#include "engine/script/lua/loaded_state.h"
#include "engine/script/value.h"

namespace scoresheet::script {

// Pushes an object as a table, or a list if its form is kPlain. It ends the call if the text is not
// JSON of that form. A state is noted in `loaded`, if it is large enough to gain by that.
void PushJson(lua_State* lua, const JsonText& json, LoadedState* loaded = nullptr);

}  // namespace scoresheet::script
