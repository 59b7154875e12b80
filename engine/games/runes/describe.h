// Runes and effects in words.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/core/effect.h"
#include "scoresheet/runes/v1/profile.pb.h"
#include "scoresheet/v1/ruleset.pb.h"

namespace scoresheet::runes {

// A rune that does not stack is described as one copy, whatever `stacks` is.
std::vector<scoresheet::v1::CatalogueEntry> DescribeRunes(const v1::Profile& profile,
                                                          int64_t stacks);

std::string DescribeEffect(const Effect& effect);

}  // namespace scoresheet::runes
