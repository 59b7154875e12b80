#include "services/access/runs.h"

#include "engine/core/status.h"
#include "services/matches/open_seeds.h"

namespace scoresheet {
namespace {

bool IsRunOf(const Caller& caller, const MatchRecord& match) {
  return match.header.challenge() == caller.challenge && !match.header.has_parent();
}

}  // namespace

absl::Status CheckOwnRun(const MatchRepository& repository, const Caller& caller,
                         const MatchRecord& match) {
  if (!IsRunOf(caller, match)) {
    return Refuse(v1::REASON_NOT_ALLOWED, "the token is good only for runs of challenge {}",
                  Quote(caller.challenge));
  }
  v1::MatchFilter own;
  own.set_player(caller.subject);
  ASSIGN_OR_RETURN(const bool is_own, repository.Passes(match, own));
  if (is_own) return absl::OkStatus();
  const char* const until = match.challenge_open ? ", and the challenge has not closed"
                                                 : ", and its seed is still in play";
  return Refuse(v1::REASON_NOT_ALLOWED, "match {} is another player's run{}", Quote(match.id),
                IsSpoiler(match) ? until : "");
}

absl::Status CheckMayReadRun(const MatchRepository& repository, const Caller& caller,
                             const MatchRecord& match) {
  if (IsRunOf(caller, match) && !IsSpoiler(match)) return absl::OkStatus();
  return CheckOwnRun(repository, caller, match);
}

}  // namespace scoresheet
