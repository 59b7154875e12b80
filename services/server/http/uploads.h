#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/mutex.h"

namespace scoresheet::http {

// The bodies that are still arriving. When they pass their bound, it drops an old and large one,
// so that uploads which stall cannot keep a move out. Thread-safe.
class Uploads {
 public:
  using Id = uint64_t;

  Id Begin();
  void Append(Id id, std::string_view part);

  // Ends it. Fails as OVERLOADED if it was dropped.
  absl::StatusOr<std::string> Take(Id id);

 private:
  Mutex mutex_;
  std::map<Id, std::string> bodies_ ABSL_GUARDED_BY(mutex_);  // The oldest first.
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  Id next_id_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace scoresheet::http
