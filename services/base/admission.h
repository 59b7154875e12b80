#pragma once

#include <condition_variable>
#include <cstddef>
#include <optional>

#include "engine/core/message.h"
#include "engine/core/mutex.h"
#include "services/base/stream.h"

namespace scoresheet {

// Bounds the memory of the calls that await a reply, and with it every queue behind the API.
class AdmissionController {
 public:
  // The reply to use in place of `reply`, which frees its share. Past the limit, `reply` has
  // been told so and the result is empty.
  std::optional<Reply> Admit(const Message& request, Reply reply);

  size_t bytes();
  void WaitUntilEmpty();

 private:
  Mutex mutex_;
  std::condition_variable empty_;
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace scoresheet
