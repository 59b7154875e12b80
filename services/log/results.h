#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "services/base/stream.h"

namespace scoresheet {

// A response of several results, each filled in by its own thread, and sent with the last.
template <typename Response>
class Results {
 public:
  // One more than `count` must be done, so that an empty response is sent too.
  Results(size_t count, Reply<std::shared_ptr<Response>> reply)
      : awaited_(count + 1), reply_(std::move(reply)) {
    for (size_t i = 0; i < count; ++i) results_.push_back(response_.add_results());
  }

  auto& operator[](size_t index) { return *results_[index]; }

  void Done() {
    if (--awaited_ == 0) reply_(std::make_shared<Response>(std::move(response_)));
  }

 private:
  Response response_;
  std::vector<decltype(response_.add_results())> results_;
  std::atomic<size_t> awaited_;
  Reply<std::shared_ptr<Response>> reply_;
};

}  // namespace scoresheet
