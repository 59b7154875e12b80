#pragma once

#include <set>
#include <string>

#include "absl/status/status.h"
#include "engine/core/mutex.h"
#include "engine/script/script.h"

namespace scoresheet::cli {

// Shows on standard error what a script prints while it runs in this program. Thread-safe.
class ScriptOutput {
 public:
  // A check makes each call many times, so `kAll` shows a line only once.
  enum class Show { kAll, kBesideFault };

  explicit ScriptOutput(Show show) : show_(show) {}

  // For LoadScript. This must outlive the script.
  ScriptObserver Observer();

  // If a call of the script's caused `failure`, shows what that call printed.
  void ShowBeside(const absl::Status& failure);

 private:
  void Take(const ScriptReport& report);

  const Show show_;
  Mutex mutex_;
  std::set<std::string> shown_ ABSL_GUARDED_BY(mutex_);
  absl::Status last_fault_ ABSL_GUARDED_BY(mutex_);
  std::string before_fault_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace scoresheet::cli
