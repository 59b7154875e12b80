#pragma once

#include <atomic>
#include <future>

#include "absl/status/status.h"
#include "services/base/metrics.h"
#include "services/base/periodic_task.h"
#include "services/store/store.h"

namespace scoresheet {

// Finds out whether the store works by using it: each second it commits a write and reads. So an
// idle server notices a failure too, and its end.
class StoreProbe {
 public:
  explicit StoreProbe(Store& store);

  // Thread-safe, and it never waits.
  bool up() const { return up_; }

 private:
  absl::Status Run();

  Store& store_;
  std::atomic<bool> up_ = true;
  metrics::Gauge& gauge_ = metrics::GaugeOf("store_up", "1 if the store can be written and read.");
  std::future<absl::Status> attempt_;  // On a thread of its own, since a disk can hang for ever.
  PeriodicTask task_;
};

}  // namespace scoresheet
