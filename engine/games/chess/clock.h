#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "engine/games/chess/types.h"

namespace scoresheet::chess {

inline constexpr std::string_view kTimeout = "timeout";

// Each side's time.
class Clock {
 public:
  Clock(uint32_t initial_ms, uint32_t increment_ms)
      : increment_ms_(increment_ms), left_ms_{initial_ms, initial_ms} {}

  // After `mover`'s move. White's first starts the clock.
  void Press(Color mover, int64_t now_ms);
  void RunOut(Color side) { left_ms_[side] = 0; }

  bool started() const { return started_; }
  uint32_t left_ms(Color side) const { return left_ms_[side]; }  // As of the last move.

  static void Fields(auto& self, auto& visit) {
    visit(self.left_ms_, self.started_, self.pressed_at_ms_);
  }

 private:
  uint32_t increment_ms_;
  std::array<uint32_t, 2> left_ms_;
  bool started_ = false;
  int64_t pressed_at_ms_ = 0;
};

}  // namespace scoresheet::chess
