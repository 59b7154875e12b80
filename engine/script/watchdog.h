#pragma once

#include <cstdint>
#include <optional>

#include "engine/script/budgets.h"

namespace scoresheet::script {

// Catches work that hides inside single instructions, where no count can see it: comparing long
// strings, passing thousands of arguments, probing a table whose keys were chosen to collide.
//
// This is the engine's only clock. It can refuse a call, but never change a result, and a replay
// does not consult it. It reads the thread's processor time, so a busy machine does not trip it.
class Watchdog {
 public:
  explicit Watchdog(int64_t limit_ms = kProcessorMs) : limit_ms_(limit_ms) {}

  // Whether the work since the first call has used up the limit. Cheap enough to call often.
  bool Expired();

 private:
  int64_t limit_ms_;
  std::optional<int64_t> next_look_ms_;
  std::optional<int64_t> first_processor_ms_;
};

}  // namespace scoresheet::script
