#pragma once

#include <span>

#include "engine/core/ruleset.h"

namespace scoresheet::relics {

// Attacks the foe that does the most harm for the effort of killing it. It always takes a relic,
// and picks it at random, so that telemetry over bot runs compares the relics and not a bot's
// taste.
class Tactician final : public Bot {
 public:
  size_t Choose(const Message& view, std::span<const MessagePtr> legal, Random& random) override;
};

}  // namespace scoresheet::relics
