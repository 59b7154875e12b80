#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace scoresheet::cli {

// While it lives, Ctrl-C, SIGTERM and SIGHUP only set a flag, so that a step can be finished.
class InterruptGuard {
 public:
  InterruptGuard() {
    for (size_t i = 0; i < kSignals.size(); ++i) {
      before_[i] = std::signal(kSignals[i], [](int /*signal*/) { Flag() = true; });
      if (before_[i] == SIG_IGN) std::signal(kSignals[i], SIG_IGN);  // As under nohup.
    }
  }
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;

  ~InterruptGuard() {
    for (size_t i = 0; i < kSignals.size(); ++i) std::signal(kSignals[i], before_[i]);
  }

  bool requested() const { return Flag(); }

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};

  static std::atomic<bool>& Flag() {
    static constinit std::atomic<bool> flag = false;
    return flag;
  }

  std::array<void (*)(int), kSignals.size()> before_{};
};

}  // namespace scoresheet::cli
