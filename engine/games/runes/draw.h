#pragma once

#include <string>

#include "scoresheet/runes/v1/runes.pb.h"

namespace scoresheet::runes {

// The hero, the board and the shop, as plain text.
std::string DrawRun(const v1::State& state);

}  // namespace scoresheet::runes
