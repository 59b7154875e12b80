// Between JSON and Lua's values. A state lives as JSON between calls, so a match that goes straight
// on and one restored from a snapshot cannot differ, and a refusal has nothing to undo.

#pragma once

#include <lua.hpp>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace scoresheet::script {

// Fails, naming the path, on what a script cannot be given: a fraction, or null in a list.
absl::Status CheckInput(const nlohmann::json& json, const std::string& path);

// Pushes a JSON object as a table. False if it is not one, or would fail CheckInput.
[[nodiscard]] bool PushObject(lua_State* lua, std::string_view json);

// What a value that leaves the script is for.
struct Output {
  std::string_view name;  // Where the paths in errors begin.
  size_t limit_bytes = 0;

  // Whether the script will get it back. Then a table may not be in two places, or have a
  // metatable, since neither would survive the trip.
  bool comes_back = false;
};

// The table at `index`, which has named fields, as a v1::Document would hold it. Raises an error
// that names the path to anything that JSON cannot hold.
std::string WriteObject(lua_State* lua, int index, const Output& output);

}  // namespace scoresheet::script
