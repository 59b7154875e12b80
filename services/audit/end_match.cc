#include "services/audit/end_match.h"

#include "engine/core/endings.h"
#include "engine/core/status.h"
#include "services/base/future_status.h"
#include "services/matches/present.h"

namespace scoresheet {
namespace {

v1::NewEvent ServerEnding(const v1::Ending& ending) {
  v1::NewEvent event;
  event.set_sender(v1::SENDER_SERVER);
  *event.mutable_end() = ending;
  return event;
}

absl::StatusOr<bool> IsDuplicateEnding(const Draft& draft, const v1::Ending& ending) {
  const MatchRecord& match = draft.match()->record;
  if (!match.finished() || match.events == 0) return false;
  ASSIGN_OR_RETURN(const Event last, draft.repository().EventAt(match, match.events));
  const Fold& fold = draft.match()->fold;
  Event again{.sender = Sender::kServer};
  RETURN_IF_ERROR(ResolveEnding(ServerEnding(ending), fold.ruleset().info(), match.header.seats(),
                                fold.in_play(), again));
  return again.SameContent(last);
}

absl::Status DraftEndMatch(Draft& draft, const v1::Ending& ending, v1::EndMatchResponse& response) {
  if (draft.match() == nullptr) {
    return Refuse(v1::REASON_UNKNOWN_MATCH, "there is no match {}", Quote(draft.id()));
  }
  ASSIGN_OR_RETURN(const bool duplicate, IsDuplicateEnding(draft, ending));
  if (!duplicate) RETURN_IF_ERROR(draft.AddLive(ServerEnding(ending)).status());
  const MatchRecord& match = draft.match()->record;
  ASSIGN_OR_RETURN(const Identities identities, draft.repository().IdentitiesOf(match));
  *response.mutable_match() = PresentMatch(match, identities, SpectatorViewer());
  response.set_duplicate(duplicate);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::EndMatchResponse> EndMatch(Recorder& recorder,
                                              const v1::EndMatchRequest& request) {
  const v1::EndReason reason = request.end().reason();
  if (reason != v1::END_REASON_ABANDONED && reason != v1::END_REASON_TIMEOUT &&
      reason != v1::END_REASON_DECLARED) {
    return Invalid("end.reason: expected ABANDONED, TIMEOUT or DECLARED");
  }
  v1::EndMatchResponse response;
  FutureStatus stored;
  recorder.Submit({request.match(),
                   [&](Draft& draft) { return DraftEndMatch(draft, request.end(), response); },
                   stored.Setter()});
  RETURN_IF_ERROR(stored.Wait());
  return response;
}

}  // namespace scoresheet
