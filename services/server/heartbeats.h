#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "engine/core/mutex.h"
#include "services/base/periodic_task.h"
#include "services/server/api.h"

namespace scoresheet {

// A caller asks for heartbeats by sending this header.
inline constexpr char kHeartbeatHeader[] = "scoresheet-heartbeat";

// Puts a page in each quiet stream, so that no proxy takes it for dead. The page holds nothing but
// the last cursor, if the stream has cursors. Thread-safe.
class Heartbeats {
 public:
  explicit Heartbeats(std::chrono::milliseconds longest_silence);

  // As Api::OpenStream, with heartbeats. A stream that is dropped unfinished lives on until its
  // requester is told to stop.
  absl::StatusOr<AnyStream> OpenStream(Api& api, const Method& method,
                                       const Credentials& credentials, AnyMessage request);

 private:
  class BeatingStream;

  std::vector<std::shared_ptr<BeatingStream>> OpenStreams();

  Mutex mutex_;
  std::vector<std::weak_ptr<BeatingStream>> streams_ ABSL_GUARDED_BY(mutex_);
  PeriodicTask ticker_;
};

}  // namespace scoresheet
