#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/message.h"
#include "scoresheet/relics/v1/relics.pb.h"

namespace scoresheet::relics {

// An action as it is stored: a byte for its kind, then the id that it names, if any.
struct Move {
  // The numbers are part of the stored format.
  enum class Kind : uint8_t { kStartBattle = 1, kStep = 2, kPickRelic = 3 };

  static absl::StatusOr<Move> FromAction(const v1::Action& action);
  static absl::StatusOr<Move> Unpack(std::string_view bytes);

  MessagePtr ToAction() const;
  std::string Pack() const;

  Kind kind = Kind::kStep;
  std::string_view id;  // A step's target or the relic picked. It borrows from what was read.
};

}  // namespace scoresheet::relics
