// The shapes of the services' calls, free of any transport's types.

#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"

namespace scoresheet {

// A request or a response of any type. It is shared so that it can own an arena; see arena.h.
using AnyMessage = std::shared_ptr<google::protobuf::Message>;

template <typename T>
AnyMessage Box(T message) {
  return std::make_shared<T>(std::move(message));
}

// `message` was made from T's prototype.
template <typename T>
std::shared_ptr<T> Unbox(AnyMessage message) {
  return std::static_pointer_cast<T>(std::move(message));
}

// Takes a call's result, exactly once, on any thread, perhaps before the call returns.
// It must not block.
using Reply = std::function<void(absl::StatusOr<AnyMessage>)>;

// A stream that its reader pulls, one page at a time, so a slow reader costs no memory and an idle
// one costs no thread.
class Stream {
 public:
  virtual ~Stream() = default;

  // Returns at once, and replies with the next page when there is one; with null at the end.
  // One call at a time, and none after the end or a failure.
  virtual void Next(Reply reply) = 0;

  // From any thread: a Next that is waiting, or any later one, soon fails as cancelled.
  virtual void Cancel() = 0;
};

// A two-way stream that gives one response to each request.
class Session {
 public:
  virtual ~Session() = default;

  // Returns at once. Requests come in order, from one thread at a time, and several may be
  // unanswered; the replies may come in any order. The session may be dropped before they come.
  virtual void Handle(AnyMessage request, Reply reply) = 0;

  // The client has sent its last request. Fails if that leaves something unfinished.
  virtual absl::Status Close() { return absl::OkStatus(); }
};

using AnyStream = std::shared_ptr<Stream>;
using AnySession = std::unique_ptr<Session>;

}  // namespace scoresheet
