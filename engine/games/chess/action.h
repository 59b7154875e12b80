#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/games/chess/types.h"

namespace scoresheet::chess {

// An action as it is stored: the move's two bytes, low first, or two zeros for a claim. With either
// time, a varint of the clock plus one (0 for none) follows, and then one of the time elapsed, if
// that is known.
struct StoredAction {
  Move move;
  std::optional<uint32_t> clock_ms;
  std::optional<uint32_t> elapsed_ms;

  bool claims_draw() const { return move == Move(); }

  std::string Pack() const;

  // Empty if the bytes are no action.
  static std::optional<StoredAction> Unpack(std::string_view bytes);
};

}  // namespace scoresheet::chess
