// The shapes of the services' calls, free of any transport's types.

#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"

namespace scoresheet {

// A request or a response of any type. It is shared so that it can own an arena; see arena.h.
using AnyMessage = std::shared_ptr<google::protobuf::Message>;

// Takes a call's result, exactly once, on any thread, perhaps before the call returns.
// It must not block.
template <typename Response>
using Reply = std::function<void(absl::StatusOr<Response>)>;

// A stream that its reader pulls, one page at a time, so a slow reader costs no memory and an idle
// one costs no thread.
template <typename Response>
class Stream {
 public:
  virtual ~Stream() = default;

  // Returns at once, and replies with the next page when there is one; with nothing at the end.
  // One call at a time, and none after the end or a failure.
  virtual void Next(Reply<std::optional<Response>> reply) = 0;

  // From any thread: a Next that is waiting, or any later one, soon fails as cancelled.
  virtual void Cancel() = 0;
};

// A two-way stream that gives one response to each request.
template <typename Request, typename Response>
class Session {
 public:
  virtual ~Session() = default;

  // Returns at once. Requests come in order, from one thread at a time, and several may be
  // unanswered; the replies may come in any order. The session may be dropped before they come.
  virtual void Handle(Request request, Reply<Response> reply) = 0;

  // The client has sent its last request. Fails if that leaves something unfinished.
  virtual absl::Status Close() { return absl::OkStatus(); }
};

}  // namespace scoresheet
