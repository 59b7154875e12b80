// Between JSON and Lua's tables. plain_json.h says how integer keys are written.

#pragma once

#include <lua.hpp>
#include <string>

#include "engine/script/value.h"

namespace scoresheet::script {

// Pushes an object as a table, or a list if its form is kPlain. It ends the call if the text is not
// JSON of that form.
void PushJson(lua_State* lua, const JsonText& json);

// As Value::ToJson, for the value at `index`, but it raises its errors.
std::string WriteObject(lua_State* lua, int index, const Output& output);

}  // namespace scoresheet::script
