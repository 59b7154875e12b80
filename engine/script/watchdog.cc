#include "engine/script/watchdog.h"

#include <ctime>

namespace scoresheet::script {
namespace {

int64_t Milliseconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return int64_t{time.tv_sec} * 1'000 + time.tv_nsec / 1'000'000;
}

}  // namespace

bool Watchdog::Expired() {
  // Processor time costs a system call, so only a call that has gone on for a while reads it.
  constexpr int64_t kBetweenLooksMs = 5;
  const int64_t now_ms = Milliseconds(CLOCK_MONOTONIC);
  if (!next_look_ms_) next_look_ms_ = now_ms + kBetweenLooksMs;
  if (now_ms < *next_look_ms_) return false;
  next_look_ms_ = now_ms + kBetweenLooksMs;

  const int64_t processor_ms = Milliseconds(CLOCK_THREAD_CPUTIME_ID);
  if (!first_processor_ms_) first_processor_ms_ = processor_ms;
  return processor_ms - *first_processor_ms_ > limit_ms_;
}

}  // namespace scoresheet::script
