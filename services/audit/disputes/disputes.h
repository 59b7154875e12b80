#pragma once

#include <cstdint>
#include <functional>

#include "scoresheet/v1/audit_service.pb.h"
#include "services/base/caller.h"
#include "services/matches/people/erasure_log.h"
#include "services/matches/write/recorder.h"

namespace scoresheet {

// Changes disputes. Thread-safe. Each call blocks until its change is on disk, and is idempotent.
// None folds a finished match, so a damaged one can be disputed and voided too.
class Disputes {
 public:
  Disputes(const MatchRepository& repository, Recorder& recorder, ErasureLog& erasures,
           std::function<int64_t()> now_ms)
      : repository_(repository),
        recorder_(recorder),
        erasures_(erasures),
        now_ms_(std::move(now_ms)) {}

  absl::StatusOr<v1::OpenDisputeResponse> Open(const Caller& caller,
                                               const v1::OpenDisputeRequest& request) const;
  absl::StatusOr<v1::AddDisputeNoteResponse> AddNote(
      const Caller& caller, const v1::AddDisputeNoteRequest& request) const;
  absl::StatusOr<v1::RedactDisputeNoteResponse> Redact(
      const Caller& caller, const v1::RedactDisputeNoteRequest& request) const;
  absl::StatusOr<v1::ResolveDisputeResponse> Resolve(
      const Caller& caller, const v1::ResolveDisputeRequest& request) const;

 private:
  struct Edit;

  // Reads the request's dispute, and commits what `change(edit, response)` makes of it, retrying on
  // a conflict. A change that adds no entry is a duplicate.
  template <typename Response, typename Request, typename Change>
  absl::StatusOr<Response> Update(const Caller& caller, const Request& request,
                                  Change change) const;

  // The same transaction then voids the match, unless an earlier verdict has.
  absl::Status Void(Edit& edit) const;

  MatchRepository repository_;
  Recorder& recorder_;
  ErasureLog& erasures_;
  std::function<int64_t()> now_ms_;
};

}  // namespace scoresheet
