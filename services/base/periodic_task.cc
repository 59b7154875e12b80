#include "services/base/periodic_task.h"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <mutex>
#include <utility>

#include "engine/core/status.h"
#include "services/base/metrics.h"
#include "services/base/requester.h"

namespace scoresheet {
namespace {

metrics::Gauge& FailingTasks() {
  static metrics::Gauge& gauge =
      metrics::GaugeOf("failing_chores", "Kinds of background work whose last run failed.");
  return gauge;
}

}  // namespace

PeriodicTask::PeriodicTask(std::string what, Schedule schedule, Work work)
    : what_(std::move(what)) {
  Report(schedule.run_first ? work({}) : absl::OkStatus());
  thread_ = std::jthread([this, schedule, work = std::move(work)](const std::stop_token& stop) {
    const Requester server{.stop = stop};
    const auto run = [&] {
      const RequesterScope scope(server);
      const absl::Status result = work(stop);
      if (!stop.stop_requested()) Report(result);  // To be stopped is no failure.
    };
    if (!schedule.run_first) run();
    std::mutex unshared;
    std::unique_lock lock(unshared);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, schedule.pause, [&] { return stop.stop_requested(); })) {
      run();
    }
  });
}

PeriodicTask::~PeriodicTask() {
  thread_ = {};  // Stops it, and waits.
  if (!failures_.empty()) FailingTasks().Decrement();
}

// A store that half works fails a task now and then, and in several ways. So each cause is logged
// once, and after a relapse the next recovery must last.
void PeriodicTask::Report(const absl::Status& result) {
  constexpr std::chrono::seconds kSettle{10};
  constexpr size_t kMostRemembered = 64;
  metrics::Gauge& failing = FailingTasks();
  const auto now = std::chrono::steady_clock::now();
  if (result.ok()) {
    if (failures_.empty() || (relapsed_ && now - failed_at_ < kSettle)) return;
    spdlog::info("can {} again", what_);
    failing.Decrement();
    failures_.clear();
    recovered_at_ = now;
    return;
  }
  failed_at_ = now;
  if (failures_.empty()) {
    failing.Increment();
    relapsed_ = recovered_at_ && now - *recovered_at_ < kSettle;
  }
  if (failures_.size() == kMostRemembered) failures_.clear();
  if (failures_.emplace(MessageOf(result)).second) {
    spdlog::error("cannot {}: {}", what_, MessageOf(result));
  }
}

}  // namespace scoresheet
