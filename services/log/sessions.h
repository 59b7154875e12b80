// The calls that log events: they hand each request to the recorder, off the transport's thread.

#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "scoresheet/v1/log_service.pb.h"
#include "services/base/caller.h"
#include "services/base/stream.h"
#include "services/log/attempts.h"
#include "services/log/runs.h"
#include "services/matches/service_context.h"

namespace scoresheet {

struct LogContext {
  ServiceContext& services;
  Attempts& attempts;
  const std::string id_key;             // From which an import without an id gets one.
  std::atomic<size_t> chunk_bytes = 0;  // Of large matches whose last chunk has yet to come.
  RunQueue runs{services.recorder};
};

void Append(LogContext& log, const Caller& caller, std::shared_ptr<v1::AppendRequest> request,
            Reply reply);
AnySession OpenAppendStream(LogContext& log, const Caller& caller);
AnySession OpenImport(LogContext& log, const Caller& caller);

}  // namespace scoresheet
