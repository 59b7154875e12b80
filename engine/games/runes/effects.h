// The game's own kinds of effect. None tells of a closed tile, so everyone sees them all.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/core/effect.h"

namespace scoresheet::runes {

namespace kind {

inline constexpr char kFloorStarted[] = "floor_started";
inline constexpr char kReveal[] = "reveal";
inline constexpr char kMonster[] = "monster";
inline constexpr char kRoll[] = "roll";
inline constexpr char kAbsorb[] = "absorb";
inline constexpr char kDamage[] = "damage";
inline constexpr char kFloorCleared[] = "floor_cleared";
inline constexpr char kPurchase[] = "purchase";
inline constexpr char kHeal[] = "heal";

}  // namespace kind

inline Effect PublicEffect(std::string_view kind, std::string_view source, int64_t value,
                           std::vector<Detail> details) {
  return {.kind = std::string(kind),
          .source = std::string(source),
          .target = "seat 0",
          .value = value,
          .details = std::move(details),
          .audience = Audience::Everyone()};
}

}  // namespace scoresheet::runes
