#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/status/status.h"

namespace scoresheet {

// The one way to do background work: on a thread of its own, again and again, until it is
// destroyed. A failure is logged as "cannot <what>", once for as long as it lasts, and counted in a
// metric. Its end is logged too.
class PeriodicTask {
 public:
  // Long work should return soon after its token asks it to stop. It runs in a RequesterScope with
  // that token, so folds and scans do.
  using Work = std::function<absl::Status(const std::stop_token&)>;

  struct Schedule {
    std::chrono::milliseconds pause{100};  // Between two runs.
    bool run_first = true;                 // The constructor makes the first run itself.
  };

  PeriodicTask(std::string what, Schedule schedule, Work work);
  ~PeriodicTask();

  // Returns at once, so that several tasks can wind down together.
  void RequestStop() { thread_.request_stop(); }

 private:
  void Report(const absl::Status& result);

  const std::string what_;
  std::set<std::string> failures_;  // Logged since it last recovered.
  std::chrono::steady_clock::time_point failed_at_;
  std::optional<std::chrono::steady_clock::time_point> recovered_at_;
  bool relapsed_ = false;
  std::jthread thread_;
};

}  // namespace scoresheet
