// The clock commands in PGN's comments: [%clk 1:30:57] and [%emt 0:00:03.2].

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scoresheet/chess/v1/chess.pb.h"
#include "scoresheet/v1/log_service.pb.h"

namespace scoresheet::formats {

// Reads the clocks of one game. "1:30" is hours and minutes in some files and minutes and seconds
// in others, so such a time is taken as the latter until the whole game has been seen.
class PgnClocks {
 public:
  // Sets the times that `comment` gives for `action`, the game's half-move `index`. False if the
  // comment holds anything else.
  bool Read(std::string_view comment, size_t index, chess::v1::Action& action);

  // Corrects the times of two fields in `match`. False if nothing shows what they mean, and they
  // were taken out.
  bool Settle(std::string_view time_control, v1::ImportedMatch& match) const;

 private:
  struct ShortTime {
    size_t index = 0;
    bool elapsed = false;
    uint32_t ms = 0;  // As minutes and seconds.
  };
  enum class Unit { kUnknown, kMinutes, kHours };  // Of a short time's first field.

  Unit UnitOf(std::string_view time_control, size_t half_moves) const;

  std::vector<ShortTime> short_times_;
  bool shows_seconds_ = false;  // Some time has three fields, or two and a fraction.
};

// "1:30:57", with as much of a fraction as it takes.
std::string ClockText(uint32_t ms);

}  // namespace scoresheet::formats
