// The game's own kinds of effect, and the words for them.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/core/effect.h"

namespace scoresheet::relics {

namespace kind {

inline constexpr char kBattleStarted[] = "battle_started";
inline constexpr char kBattleEnded[] = "battle_ended";
inline constexpr char kRoll[] = "roll";
inline constexpr char kDodged[] = "dodged";
inline constexpr char kDamage[] = "damage";
inline constexpr char kFell[] = "fell";
inline constexpr char kRelicBlocked[] = "relic_blocked";
inline constexpr char kMitigationExpired[] = "mitigation_expired";
inline constexpr char kShieldExpired[] = "shield_expired";

}  // namespace kind

// One line about any effect that a run emits.
std::string DescribeEffect(const Effect& effect);

// "1 turn", "5 turns".
std::string Counted(int64_t count, std::string_view noun);

// "Safeguard Prism" for "safeguard_prism". Any other id is its own name.
std::string_view RelicName(std::string_view id);

}  // namespace scoresheet::relics
