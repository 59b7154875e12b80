#include "engine/games/chess/clock.h"

#include <algorithm>

namespace scoresheet::chess {

void Clock::Press(Color mover, int64_t now_ms) {
  if (!started_ && mover != kWhite) return;
  if (started_) {
    // The timer fires before a late move, except in a preview, which takes events as recorded.
    const int64_t left_ms = left_ms_[mover] - (now_ms - pressed_at_ms_) + increment_ms_;
    left_ms_[mover] = static_cast<uint32_t>(std::clamp<int64_t>(left_ms, 1, UINT32_MAX));
  }
  started_ = true;
  pressed_at_ms_ = now_ms;
}

}  // namespace scoresheet::chess
