#pragma once

#include <cstdint>
#include <lua.hpp>
#include <optional>
#include <string_view>

#include "engine/core/ruleset.h"

namespace scoresheet::script {

// The data behind the `ctx` argument of one call.
struct Call {
  uint32_t seats = 0;
  std::string_view profile;    // As JSON.
  Context* context = nullptr;  // Null where the script may only read.

  std::optional<GameResult> result;  // Once the script has called ctx.finish.
  size_t effect_bytes = 0;
  uint64_t steps = 0;  // Once it has run.
};

// Pushes `ctx`. `call` must outlive the call.
void PushContext(lua_State* lua, Call& call);

// Pushes JSON that has been checked already.
void PushChecked(lua_State* lua, std::string_view json);

// Raises an error if the script changed the `profile` of the `ctx` at that index.
void CheckProfileUnchanged(lua_State* lua, int ctx, const Call& call);

}  // namespace scoresheet::script
