// The game in words and drawings. Nothing here affects play.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/core/effect.h"
#include "scoresheet/runes/v1/profile.pb.h"
#include "scoresheet/runes/v1/runes.pb.h"
#include "scoresheet/v1/ruleset.pb.h"

namespace scoresheet::runes {

// A rune that does not stack is described as one copy, whatever `stacks` is.
std::vector<scoresheet::v1::CatalogueEntry> DescribeRunes(const v1::Profile& profile,
                                                          int64_t stacks);

std::string DescribeEffect(const Effect& effect);

// The hero, the board and the shop, as plain text.
std::string DrawRun(const v1::State& state);

}  // namespace scoresheet::runes
