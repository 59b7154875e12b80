#pragma once

#include <functional>
#include <future>
#include <memory>

#include "absl/status/status.h"

namespace scoresheet {

// Lets a thread start writes that report through a callback, and wait for them afterwards.
class FutureStatus {
 public:
  // To be called once. It shares the promise, since the waiter may be gone before it returns.
  std::function<void(absl::Status)> Setter() const {
    return [promise = promise_](absl::Status status) { promise->set_value(std::move(status)); };
  }

  absl::Status Wait() { return future_.get(); }

 private:
  std::shared_ptr<std::promise<absl::Status>> promise_ =
      std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> future_ = promise_->get_future();
};

}  // namespace scoresheet
