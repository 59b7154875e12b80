#include "services/base/periodic_task.h"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <mutex>
#include <utility>

#include "engine/core/status.h"
#include "services/base/metrics.h"

namespace scoresheet {

PeriodicTask::PeriodicTask(std::string what, Schedule schedule, Work work)
    : what_(std::move(what)) {
  Report(schedule.run_first ? work({}) : absl::OkStatus());
  thread_ = std::jthread([this, schedule, work = std::move(work)](const std::stop_token& stop) {
    if (!schedule.run_first) Report(work(stop));
    std::mutex unshared;
    std::unique_lock lock(unshared);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, schedule.pause, [&] { return stop.stop_requested(); })) {
      Report(work(stop));
    }
  });
}

PeriodicTask::~PeriodicTask() {
  thread_ = {};  // Stops it, and waits.
  Report(absl::OkStatus());
}

void PeriodicTask::Report(const absl::Status& result) {
  static metrics::Gauge& failing =
      metrics::GaugeOf("failing_chores", "Kinds of background work whose last run failed.");
  if (result == last_result_) return;
  if (!result.ok()) spdlog::error("cannot {}: {}", what_, MessageOf(result));
  if (last_result_.ok()) failing.Increment();
  if (result.ok()) failing.Decrement();
  last_result_ = result;
}

}  // namespace scoresheet
