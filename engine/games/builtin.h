#pragma once

#include "engine/core/registry.h"

namespace scoresheet {

// Every version of every game that ships with Scoresheet.
Registry BuiltinGames();

}  // namespace scoresheet
