#pragma once

#include <string>

#include "scoresheet/relics/v1/relics.pb.h"

namespace scoresheet::relics {

// A run for a terminal: a heading, a health bar for each fighter, and the relics.
std::string DrawRun(const v1::State& state);

}  // namespace scoresheet::relics
