// Serves calls through gRPC's generic completion-queue API, so no stubs are generated. No call
// blocks a thread. It takes bytes and decodes for itself, because gRPC reports a request that it
// cannot decode as the end of its stream.

#pragma once

#include <grpcpp/completion_queue.h>
#include <grpcpp/generic/async_generic_service.h>

#include <memory>
#include <stop_token>
#include <thread>

#include "services/server/api.h"
#include "services/server/heartbeats.h"

namespace scoresheet::rpc {

struct Endpoint;

// A thread that accepts and serves the calls of one queue. Destroy it after the server has shut
// down. It then waits for the last call to end, and leaves the queue drained.
class QueueThread {
 public:
  // Once `end_calls` is requested, calls stop and say that the server is shutting down.
  QueueThread(Api& api, Heartbeats& heartbeats, grpc::AsyncGenericService& service,
              grpc::ServerCompletionQueue& queue, const std::stop_token& end_calls);

 private:
  std::jthread thread_;  // First, so that it is joined last.
  std::shared_ptr<Endpoint> endpoint_;
};

}  // namespace scoresheet::rpc
