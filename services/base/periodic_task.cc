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
  if (!last_result_.ok()) FailingTasks().Decrement();
}

void PeriodicTask::Report(const absl::Status& result) {
  metrics::Gauge& failing = FailingTasks();
  if (result == last_result_) return;
  if (!result.ok()) spdlog::error("cannot {}: {}", what_, MessageOf(result));
  if (last_result_.ok()) failing.Increment();
  if (result.ok()) {
    spdlog::info("can {} again", what_);
    failing.Decrement();
  }
  last_result_ = result;
}

}  // namespace scoresheet
