#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/games/runes/board.h"
#include "engine/games/runes/rune.h"

namespace scoresheet::runes {

// A setup that has been checked, with the profile's defaults filled in.
struct Outset {
  int32_t lives = 0;
  int32_t gold = 0;
  std::vector<Rune> runes;
  std::vector<Board> boards;
};

absl::StatusOr<Outset> ReadSetup(const v1::Setup& setup, const v1::Profile& profile);

}  // namespace scoresheet::runes
