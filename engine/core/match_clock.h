#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "engine/core/event.h"

namespace scoresheet {

struct Timer {
  std::string name;
  int64_t due_ms = 0;  // In match time.
  Audience audience;   // Who may see its name, and when it is due.

  // The body of its event: all but the time, so that the feed can show it without folding.
  std::string Body() const;
  static std::optional<Timer> FromBody(std::string_view body);

  static void Fields(auto& self, auto& visit) {
    visit(self.name, self.due_ms, self.audience.seats, self.audience.spectators);
  }
};

// Match time, which is the milliseconds since the match began, and the timers that run on it. Only
// the times recorded in events move it, so a replay sees what play saw.
class MatchClock {
 public:
  // A preview keeps a log's timer events where they stand, whenever the patched rules would be due.
  enum class Timing { kEnforced, kAsRecorded };

  // Match time goes on from this moment. If none is given, it does so from the first event's.
  absl::Status RunFrom(int64_t at_ms);

  // Moves on to `event`, and clears the timer that it names. A timer that is due must come before
  // any other event. After a refusal the clock is of no further use.
  absl::Status Advance(const Event& event, Timing timing);

  absl::Status Set(std::string_view name, int64_t ms, Audience audience);
  void Clear(std::string_view name);
  void ClearAll() { timers_.clear(); }

  int64_t now_ms() const { return now_ms_; }
  Time at_ms() const { return at_ms_; }  // The moment that `now_ms` stands for.
  const std::vector<Timer>& timers() const { return timers_; }  // In the order of firing.
  const Timer* Find(std::string_view name) const;

  // Empty if the match has no times.
  Time DueAt(const Timer& timer) const;

  // The timer that must fire before an event at that moment, or null.
  const Timer* DueBy(Time at_ms) const;

  static void Fields(auto& self, auto& visit) { visit(self.now_ms_, self.at_ms_, self.timers_); }

 private:
  absl::Status Fire(const Event& event, Timing timing);

  int64_t now_ms_ = 0;
  Time at_ms_;
  std::vector<Timer> timers_;
};

}  // namespace scoresheet
