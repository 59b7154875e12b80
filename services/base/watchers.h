#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/core/mutex.h"

namespace scoresheet {

// Wakes readers that wait for news of a match. It carries no data: a reader that wakes reads the
// store from where it left off, which is why it can see neither a gap nor a repeat. Thread-safe.
class Watchers {
 public:
  using Deadline = std::chrono::steady_clock::time_point;
  class Watch;

  // With no ids, any match may have changed.
  void Notify(const std::vector<std::string>& match_ids);

  // Whether a reader waits for news of this match in particular.
  bool Watches(const std::string& match);

  // Ends, with DEADLINE_EXCEEDED, the watches whose deadline has passed.
  void Expire();

  // Ends every watch, now or later, with UNAVAILABLE.
  void Stop();

 private:
  using Index = std::multimap<std::string, Watch*>;

  Mutex mutex_;  // It also guards the state of each watch.
  Index watches_ ABSL_GUARDED_BY(mutex_);
  uint64_t notifications_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status stopped_ ABSL_GUARDED_BY(mutex_);
};

// One reader's interest. Make it before the first read, and no news is missed.
class Watchers::Watch {
 public:
  using Wake = std::function<void(absl::Status)>;

  // An empty `match` means every match.
  Watch(Watchers& watchers, const std::string& match, std::optional<Deadline> deadline);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  // Calls `wake` once, when there is news since the last call or the watch has ended.
  // It must not block.
  void Wait(Wake wake);

  // The number of the last notification that reached this watch, or 0. Whatever was read after
  // that one, by anybody, is new enough for this reader: it will hear of all that came later.
  uint64_t notification() const;

  void Cancel();
  bool cancelled() const;

 private:
  friend class Watchers;

  class WakeUps;

  Watchers& watchers_;
  Index::iterator place_;
  std::optional<Deadline> deadline_;
  bool news_ = false;
  uint64_t notification_ = 0;
  absl::Status ended_;
  Wake wake_;
};

}  // namespace scoresheet
