#include "services/base/watchers.h"

#include <utility>

namespace scoresheet {

// `visit` changes watches under the lock, and passes on each that it changed.
template <typename Visit>
void Watchers::WakeEach(const Visit& visit) {
  std::vector<std::function<void()>> due;
  {
    const std::lock_guard lock(mutex_);
    visit([&due](Watch& watch) {
      if (auto wake = watch.TakeDue()) due.push_back(std::move(wake));
    });
  }
  for (const auto& wake : due) wake();
}

void Watchers::Notify(const std::vector<std::string>& match_ids) {
  WakeEach([&](const auto& changed) {
    const auto tell = [&](const std::string& match) {
      for (auto [entry, end] = watches_.equal_range(match); entry != end; ++entry) {
        entry->second->news_ = true;
        changed(*entry->second);
      }
    };
    if (match_ids.empty()) {
      for (const auto& [match, watch] : watches_) {
        watch->news_ = true;
        changed(*watch);
      }
    }
    if (watches_.empty()) return;
    tell("");
    for (const std::string& match : match_ids) tell(match);
  });
}

void Watchers::Expire() {
  const Deadline now = std::chrono::steady_clock::now();
  WakeEach([&](const auto& changed) {
    for (const auto& [match, watch] : watches_) {
      if (!watch->deadline_ || *watch->deadline_ > now) continue;
      watch->ended_.Update(absl::DeadlineExceededError("nothing happened in time"));
      changed(*watch);
    }
  });
}

void Watchers::Stop() {
  WakeEach([&](const auto& changed) {
    stopped_ = absl::UnavailableError("the server is shutting down; resume from where you were");
    for (const auto& [match, watch] : watches_) {
      watch->ended_.Update(stopped_);
      changed(*watch);
    }
  });
}

Watchers::Watch::Watch(Watchers& watchers, const std::string& match,
                       std::optional<Deadline> deadline)
    : watchers_(watchers), deadline_(deadline) {
  const std::lock_guard lock(watchers_.mutex_);
  place_ = watchers_.watches_.emplace(match, this);
  ended_ = watchers_.stopped_;
}

Watchers::Watch::~Watch() {
  const std::lock_guard lock(watchers_.mutex_);
  watchers_.watches_.erase(place_);
}

void Watchers::Watch::Wait(Wake wake) {
  watchers_.WakeEach([&](const auto& changed) {
    wake_ = std::move(wake);
    changed(*this);
  });
}

void Watchers::Watch::Cancel() {
  watchers_.WakeEach([&](const auto& changed) {
    ended_ = absl::CancelledError("the reader has gone");
    changed(*this);
  });
}

bool Watchers::Watch::cancelled() const {
  const std::lock_guard lock(watchers_.mutex_);
  return absl::IsCancelled(ended_);
}

std::function<void()> Watchers::Watch::TakeDue() {
  if (!wake_ || (!news_ && ended_.ok())) return nullptr;
  news_ = false;
  return [wake = std::exchange(wake_, nullptr), status = ended_] { wake(status); };
}

}  // namespace scoresheet
