#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "engine/core/status.h"
#include "services/base/stream.h"
#include "services/matches/write/recorder.h"

namespace scoresheet {

// The job of a call that writes to one match. It stays on the current executor, and replies once
// the write is on disk.
template <typename Request, typename Response>
Recorder::Job JobOfCall(std::string match,
                        const std::type_identity_t<std::shared_ptr<const Request>>& request,
                        absl::StatusOr<Response> (*draft_write)(Draft&, const Request&),
                        Reply reply) {
  const auto response = std::make_shared<Response>();
  const auto write = [=](Draft& draft) -> absl::Status {
    ASSIGN_OR_RETURN(*response, draft_write(draft, *request));
    return absl::OkStatus();
  };
  const auto done = [response, reply = std::move(reply)](const absl::Status& status) {
    if (!status.ok()) return reply(status);
    reply(response);
  };
  Recorder::Job job{.write = write, .done = done, .executor = Executor::Current()};
  job.match = std::move(match);
  return job;
}

}  // namespace scoresheet
