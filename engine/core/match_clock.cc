#include "engine/core/match_clock.h"

#include <algorithm>

#include "engine/core/bytes.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

// Every language holds such a time exactly, and no sum of a few can overflow.
absl::Status CheckRange(int64_t ms) {
  constexpr int64_t kLargest = int64_t{1} << 52;
  return ms >= -kLargest && ms <= kLargest ? absl::OkStatus()
                                           : Invalid("at: the time is out of range");
}

}  // namespace

std::string Timer::Body() const { return Encode(name, audience.seats, audience.spectators); }

std::optional<Timer> Timer::FromBody(std::string_view body) {
  Timer timer;
  if (!Decode(body, timer.name, timer.audience.seats, timer.audience.spectators)) return {};
  return timer;
}

absl::Status MatchClock::RunFrom(int64_t at_ms) {
  at_ms_ = at_ms;
  return CheckRange(at_ms);
}

absl::Status MatchClock::Advance(const Event& event, Timing timing) {
  if (event.at_ms) {
    RETURN_IF_ERROR(CheckRange(*event.at_ms));
    const int64_t elapsed_ms = *event.at_ms - at_ms_.value_or(*event.at_ms);
    if (elapsed_ms < 0 && timing == Timing::kEnforced) {
      return Invalid("at: the event is earlier than the start of the match, or of its fork");
    }
    now_ms_ += elapsed_ms;
    at_ms_ = event.at_ms;
  }
  RETURN_IF_ERROR(CheckRange(now_ms_));
  if (IsTimer(event.kind)) return Fire(event, timing);
  if (timing == Timing::kAsRecorded || DueBy(event.at_ms) == nullptr) return absl::OkStatus();
  return Illegal("a timer came due before this event, and was not logged");
}

absl::Status MatchClock::Fire(const Event& event, Timing timing) {
  const std::string name = Timer::FromBody(event.body).value_or(Timer()).name;
  const Timer* timer = Find(name);
  if (timer == nullptr) return Illegal("no timer {} is set", Quote(name));
  if (timing == Timing::kEnforced) {
    if (timer != &timers_.front()) {
      return Illegal("timer {} is due before {}", Quote(timers_.front().name), Quote(name));
    }
    if (event.at_ms && timer->due_ms > now_ms_) {
      return Illegal("timer {} has {} ms to run", Quote(name), timer->due_ms - now_ms_);
    }
    if (event.body != timer->Body()) return Invalid("timer {} has another audience", Quote(name));
  }
  if (!event.at_ms && timer->due_ms > now_ms_) {  // At least so much time must have passed.
    at_ms_ = DueAt(*timer);
    now_ms_ = timer->due_ms;
  }
  Clear(name);
  return absl::OkStatus();
}

absl::Status MatchClock::Set(std::string_view name, int64_t ms, Audience audience) {
  if (name.empty() || !IsUtf8(name)) return Invalid("a timer needs a name, in UTF-8");
  RETURN_IF_ERROR(CheckLimit("a timer's name", name.size(), limits::kNameBytes, "bytes"));
  // With 0, a timer that sets itself again would be due for ever, and no move could get in.
  if (ms < 1 || ms > limits::kTimerMs) {
    return Invalid("a timer runs for 1 to {} ms, not {}", limits::kTimerMs, ms);
  }
  Timer timer{std::string(name), now_ms_ + ms, audience};
  Clear(timer.name);
  RETURN_IF_ERROR(CheckLimit("a match", timers_.size() + 1, limits::kTimers, "timers at once"));
  const auto place = std::ranges::upper_bound(timers_, timer.due_ms, {}, &Timer::due_ms);
  timers_.insert(place, std::move(timer));
  return absl::OkStatus();
}

void MatchClock::Clear(std::string_view name) {
  if (const Timer* timer = Find(name)) timers_.erase(timers_.begin() + (timer - timers_.data()));
}

const Timer* MatchClock::Find(std::string_view name) const {
  const auto timer = std::ranges::find(timers_, name, &Timer::name);
  return timer == timers_.end() ? nullptr : &*timer;
}

Time MatchClock::DueAt(const Timer& timer) const {
  return at_ms_ ? Time(*at_ms_ + timer.due_ms - now_ms_) : std::nullopt;
}

const Timer* MatchClock::DueBy(Time at_ms) const {
  const bool due = !timers_.empty() && at_ms_ && DueAt(timers_.front()) <= at_ms;
  return due ? &timers_.front() : nullptr;
}

}  // namespace scoresheet
