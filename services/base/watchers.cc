#include "services/base/watchers.h"

#include <utility>

namespace scoresheet {

// Runs the wake-ups that are due when it is destroyed. Declare it before the lock, so that they run
// with the lock released.
class Watchers::Watch::WakeUps {
 public:
  ~WakeUps() {
    for (const auto& [wake, status] : due_) wake(status);
  }

  void AddIfDue(Watch& watch) {
    if (!watch.wake_ || (!watch.news_ && watch.ended_.ok())) return;
    watch.news_ = false;
    due_.emplace_back(std::exchange(watch.wake_, nullptr), watch.ended_);
  }

 private:
  std::vector<std::pair<Wake, absl::Status>> due_;
};

void Watchers::Notify(const std::vector<std::string>& match_ids) {
  Watch::WakeUps wake_ups;
  const MutexLock lock(mutex_);
  const uint64_t notification = ++notifications_;
  const auto notify = [&](std::pair<Index::iterator, Index::iterator> range) {
    for (auto [entry, end] = range; entry != end; ++entry) {
      entry->second->news_ = true;
      entry->second->notification_ = notification;
      wake_ups.AddIfDue(*entry->second);
    }
  };
  if (match_ids.empty() || watches_.empty()) return notify({watches_.begin(), watches_.end()});
  notify(watches_.equal_range(""));
  for (const std::string& match : match_ids) notify(watches_.equal_range(match));
}

bool Watchers::Watches(const std::string& match) {
  const MutexLock lock(mutex_);
  return watches_.contains(match);
}

void Watchers::Expire() {
  const Deadline now = std::chrono::steady_clock::now();
  Watch::WakeUps wake_ups;
  const MutexLock lock(mutex_);
  for (const auto& [match, watch] : watches_) {
    if (!watch->deadline_ || *watch->deadline_ > now) continue;
    watch->ended_.Update(absl::DeadlineExceededError("nothing happened in time"));
    wake_ups.AddIfDue(*watch);
  }
}

void Watchers::Stop() {
  Watch::WakeUps wake_ups;
  const MutexLock lock(mutex_);
  stopped_ = absl::UnavailableError("the server is shutting down; resume from where you were");
  for (const auto& [match, watch] : watches_) {
    watch->ended_.Update(stopped_);
    wake_ups.AddIfDue(*watch);
  }
}

Watchers::Watch::Watch(Watchers& watchers, const std::string& match,
                       std::optional<Deadline> deadline)
    : watchers_(watchers), deadline_(deadline) {
  const MutexLock lock(watchers_.mutex_);
  place_ = watchers_.watches_.emplace(match, this);
  ended_ = watchers_.stopped_;
}

Watchers::Watch::~Watch() {
  const MutexLock lock(watchers_.mutex_);
  watchers_.watches_.erase(place_);
}

void Watchers::Watch::Wait(Wake wake) {
  WakeUps wake_ups;
  const MutexLock lock(watchers_.mutex_);
  wake_ = std::move(wake);
  wake_ups.AddIfDue(*this);
}

uint64_t Watchers::Watch::notification() const {
  const MutexLock lock(watchers_.mutex_);
  return notification_;
}

void Watchers::Watch::Cancel() {
  WakeUps wake_ups;
  const MutexLock lock(watchers_.mutex_);
  ended_ = absl::CancelledError("the reader has gone");
  wake_ups.AddIfDue(*this);
}

bool Watchers::Watch::cancelled() const {
  const MutexLock lock(watchers_.mutex_);
  return absl::IsCancelled(ended_);
}

}  // namespace scoresheet
