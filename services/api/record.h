#pragma once

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "services/base/stream.h"
#include "services/matches/recorder.h"
#include "services/support/refusal.h"

namespace scoresheet {

struct IgnoreRefusal {
  void operator()(const auto&... /*refusal*/) const {}
};

// Submits a write. Its response is held back until the write is on disk. If it fails,
// `on_refusal(request, progress, status)` hears first, with how far the match had got, if known.
template <typename Request, typename Response, typename OnRefusal = IgnoreRefusal>
void Record(Recorder& recorder, const std::string& match, Request request,
            absl::StatusOr<Response> (*draft_write)(Draft&, const Request&),
            std::type_identity_t<Reply<Response>> reply, OnRefusal on_refusal = {}) {
  struct Call {
    Request request;
    absl::StatusOr<Response> response;
    std::optional<Progress> progress;
  };
  const auto call =
      std::make_shared<Call>(Call{std::move(request), absl::UnknownError("not drafted")});
  recorder.Submit(
      match,
      [call, draft_write](Draft& draft) {
        if (const LiveMatch* live = draft.match()) {
          call->progress = Progress{live->record.events, live->record.turns};
        }
        call->response = draft_write(draft, call->request);
        return call->response.status();
      },
      [call, on_refusal, reply = std::move(reply)](const absl::Status& status) {
        if (!status.ok()) on_refusal(call->request, call->progress, status);
        reply(status.ok() ? std::move(call->response) : status);
      });
}

}  // namespace scoresheet
