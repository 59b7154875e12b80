#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/core/fold.h"
#include "engine/core/random.h"
#include "engine/core/ruleset.h"

namespace scoresheet {

// A bot in every seat of one match. Each sees only its own seat's view, and they roll their own
// dice, so they cannot foresee the match's.
class Playout {
 public:
  enum class Style {
    kSensible,  // The ruleset's own bots.
    kRandom,    // Any legal action, to reach the corners that sensible play avoids.
  };

  Playout(const Fold& fold, const Bytes32& bot_seed, Style style = Style::kSensible);

  // The next action, from the first seat after the last actor that has one, or else the next
  // timer. Empty if there is neither, or if a script failed, which `status` then reports.
  std::optional<v1::NewEvent> Next(const Fold& fold);
  const absl::Status& status() const { return status_; }

 private:
  // Null if the seat has no legal action.
  absl::StatusOr<MessagePtr> Choose(const Fold& fold, Seat seat);

  Random random_;
  std::vector<std::unique_ptr<Bot>> bots_;  // Empty for Style::kRandom.
  Seat next_seat_ = 0;
  absl::Status status_;
};

}  // namespace scoresheet
