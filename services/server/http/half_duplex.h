#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "services/base/method.h"

namespace scoresheet::http {

// A two-way stream as HTTP/1.1 can carry it: all the requests come first, then each response.
class HalfDuplex final : public Stream<AnyMessage> {
 public:
  HalfDuplex(AnySession session, std::vector<AnyMessage> requests)
      : session_(std::move(session)), requests_(std::move(requests)) {}

  void Next(Reply<std::optional<AnyMessage>> reply) override {
    if (next_ == requests_.size()) {
      const absl::Status closed = session_->Close();
      return closed.ok() ? reply(std::optional<AnyMessage>()) : reply(closed);
    }
    session_->Handle(std::move(requests_[next_++]), [reply](absl::StatusOr<AnyMessage> response) {
      response.ok() ? reply(std::optional(*std::move(response))) : reply(response.status());
    });
  }

  void Cancel() override {}  // No reply waits for long.

 private:
  AnySession session_;
  std::vector<AnyMessage> requests_;
  size_t next_ = 0;
};

}  // namespace scoresheet::http
