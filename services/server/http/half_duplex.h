#pragma once

#include <utility>
#include <vector>

#include "services/base/method.h"

namespace scoresheet::http {

// A two-way stream as HTTP/1.1 can carry it: all the requests come first, then each response.
class HalfDuplex final : public Stream {
 public:
  HalfDuplex(AnySession session, std::vector<AnyMessage> requests)
      : session_(std::move(session)), requests_(std::move(requests)) {}

  void Next(Reply reply) override {
    if (next_ < requests_.size())
      return session_->Handle(std::move(requests_[next_++]), std::move(reply));
    if (const absl::Status closed = session_->Close(); !closed.ok()) return reply(closed);
    reply(AnyMessage());
  }

  void Cancel() override {}  // Its requests stop with their requester.

 private:
  AnySession session_;
  std::vector<AnyMessage> requests_;
  size_t next_ = 0;
};

}  // namespace scoresheet::http
