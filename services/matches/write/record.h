#pragma once

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "services/base/stream.h"
#include "services/log/refusal.h"
#include "services/matches/write/recorder.h"

namespace scoresheet {

struct IgnoreRefusal {
  void operator()(const auto&... /*refusal*/) const {}
};

// A call that writes to one match. Its response is held back until the write is on disk. If it
// fails, `on_refusal(request, progress, status)` hears first, with how far the match had got, if
// known. It deletes itself with its reply.
template <typename Request, typename Response, typename OnRefusal = IgnoreRefusal>
class CallJob final : public Recorder::Job {
 public:
  CallJob(std::string match, std::type_identity_t<std::shared_ptr<const Request>> request,
          absl::StatusOr<Response> (*draft_write)(Draft&, const Request&),
          std::type_identity_t<Reply<Response>> reply, OnRefusal on_refusal = {})
      : match_(std::move(match)),
        request_(std::move(request)),
        draft_write_(draft_write),
        reply_(std::move(reply)),
        on_refusal_(std::move(on_refusal)) {}

  const std::string& match() const override { return match_; }

  absl::Status Write(Draft& draft) override {
    if (const LiveMatch* live = draft.match()) {
      progress_ = Progress{live->record.events, live->record.turns};
    }
    response_ = draft_write_(draft, *request_);
    return response_.status();
  }

  void Done(const absl::Status& status) override {
    if (!status.ok()) on_refusal_(*request_, progress_, status);
    reply_(status.ok() ? std::move(response_) : status);
    delete this;
  }

 private:
  const std::string match_;
  const std::shared_ptr<const Request> request_;
  absl::StatusOr<Response> (*const draft_write_)(Draft&, const Request&);
  const Reply<Response> reply_;
  const OnRefusal on_refusal_;
  absl::StatusOr<Response> response_;
  std::optional<Progress> progress_;
};

// Submits a CallJob made of these arguments.
template <typename... Arguments>
void Record(Recorder& recorder, Arguments&&... arguments) {
  Recorder::Job* const job = new CallJob(std::forward<Arguments>(arguments)...);
  recorder.Submit({&job, 1});
}

}  // namespace scoresheet
