#include "services/replay/fork.h"

#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/matches/playback.h"
#include "services/matches/present.h"
#include "services/replay/lookup.h"

namespace scoresheet {
namespace {

absl::StatusOr<v1::ForkPoint> FindForkPoint(const MatchRepository& repository,
                                            const MatchRecord& parent, uint32_t turn) {
  RETURN_IF_ERROR(CheckHasTurn(parent, turn));
  ASSIGN_OR_RETURN(std::vector<std::string> open, repository.OpenAncestors(parent));
  if (!parent.finished()) open.push_back(parent.id);
  RETURN_IF_ERROR(
      CheckLimit("a fork", open.size(), limits::kOpenAncestors, "ancestors that are open"));
  v1::ForkPoint point;
  point.set_match(parent.id);
  point.set_turn(turn);
  point.mutable_open_ancestors()->Add(open.begin(), open.end());
  return point;
}

// The fork's timers have as long to run as they had at its last copied event.
absl::Status ResumeClock(const Draft& draft, const MatchRecord& parent, v1::ForkPoint& point) {
  ASSIGN_OR_RETURN(const Playback copied,
                   Playback::AtTurn(draft.repository(), parent, point.turn()));
  for (const v1::Resumption& earlier : parent.header.parent().resumptions()) {
    if (earlier.after() < copied.events()) *point.add_resumptions() = earlier;
  }
  v1::Resumption& own = *point.add_resumptions();
  own.set_after(copied.events());
  own.set_at_ms(*std::max(Time(draft.now_ms()), copied.fold().tally().last_at_ms()));
  return CheckLimit("a fork", point.resumptions_size(), limits::kListItems, "forks behind it");
}

// The spec of a match with the parent's terms.
absl::StatusOr<v1::MatchSpec> SpecOf(const MatchRepository& repository, const MatchRecord& parent,
                                     const Identities& identities) {
  v1::Match whole = PresentMatch(parent, identities, AuditorViewer());
  ASSIGN_OR_RETURN(const Terms terms, repository.TermsOf(parent));
  RETURN_IF_ERROR(PresentTerms(terms, {Viewer::Auditor(), v1::PAYLOAD_FORM_PROTO}, whole));
  v1::MatchSpec spec;
  spec.set_game(whole.game());
  spec.set_version(whole.version());
  spec.set_seats(whole.seats());
  *spec.mutable_setup() = whole.setup();
  *spec.mutable_profile() = whole.profile();
  spec.set_raw_seed(whole.raw_seed());
  spec.set_swaps(whole.swaps());
  spec.set_solo(whole.solo());
  spec.set_reveal(whole.reveal());
  *spec.mutable_players() = whole.players();
  *spec.mutable_labels() = whole.labels();
  *spec.mutable_public_labels() = whole.public_labels();
  return spec;
}

absl::Status CopyParent(Draft& draft, const MatchRecord& parent, const Identities& identities,
                        const v1::ForkMatchRequest& request) {
  const MatchRepository& repository = draft.repository();
  const uint32_t turn = request.has_turn() ? request.turn() : parent.turns;
  ASSIGN_OR_RETURN(v1::ForkPoint point, FindForkPoint(repository, parent, turn));
  ASSIGN_OR_RETURN(const Terms terms, repository.TermsOf(parent));
  if (terms.ruleset->info().api_version >= 2) RETURN_IF_ERROR(ResumeClock(draft, parent, point));
  ASSIGN_OR_RETURN(const v1::MatchSpec spec, SpecOf(repository, parent, identities));
  draft.SetChallenge(parent.header.challenge());
  RETURN_IF_ERROR(draft.CreateFork(spec, point, terms.start_ms));

  const Fold& fold = draft.match()->fold;
  if (fold.digest() != parent.header.start_digest()) {
    return Damaged("match {}: turn 0 is not what was recorded at play time", Quote(parent.id));
  }
  EventReader reader(repository.store(), parent, 0);
  while (fold.turn() < turn) {
    ASSIGN_OR_RETURN(const Event* event, reader.Next(parent.events));
    RETURN_IF_ERROR(Within("match " + Quote(parent.id), draft.Copy(*event)));
  }
  if (fold.finished()) {
    return Refuse(
        v1::REASON_MATCH_FINISHED,
        "the rules end match {} at turn {}, so nobody could play on: fork an earlier turn",
        Quote(parent.id), turn);
  }
  return absl::OkStatus();
}

absl::Status CheckSameFork(const MatchRecord& fork, const v1::ForkMatchRequest& request) {
  const v1::ForkPoint& point = fork.header.parent();
  // A retry that omits the turn accepts the one that the first request got.
  if (point.match() != request.match() || (request.has_turn() && point.turn() != request.turn())) {
    return Refuse(v1::REASON_MATCH_CONFLICT, "match {} already exists, and is not that fork",
                  Quote(fork.id));
  }
  if (request.anonymous() && !fork.header.identities_hash().empty()) {
    return Refuse(v1::REASON_MATCH_CONFLICT, "match {} already exists with players or labels",
                  Quote(fork.id));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ForkMatchResponse> DraftFork(Draft& draft, const v1::ForkMatchRequest& request) {
  const MatchRepository& repository = draft.repository();
  ASSIGN_OR_RETURN(const MatchRecord parent, repository.Find(request.match()));
  RETURN_IF_ERROR(ReadViewer(request.viewer(), parent.header.seats()).status());
  if (!SeesSecrets(request.viewer(), parent)) {
    return Refuse(
        v1::REASON_NOT_ALLOWED,
        "only an auditor may fork a match that has secrets: the fork rolls the same dice");
  }

  v1::ForkMatchResponse response;
  const ViewOptions options{Viewer::Spectator(), request.form()};
  if (draft.match() != nullptr) {
    ASSIGN_OR_RETURN(const MatchRecord fork, repository.Find(draft.id()));
    RETURN_IF_ERROR(CheckSameFork(fork, request));
    ASSIGN_OR_RETURN(*response.mutable_match(),
                     FullMatch(repository, fork, SpectatorViewer(), request.form()));
    response.set_duplicate(true);
    return response;
  }

  Identities identities;
  if (!request.anonymous()) {
    // Otherwise a player who is erased concurrently would remain in the fork.
    ASSIGN_OR_RETURN(auto row, repository.store().Get(Table::kIdentities, parent.id));
    draft.Require({Table::kIdentities, parent.id, std::move(row)});
    ASSIGN_OR_RETURN(identities, repository.IdentitiesOf(parent));
  }
  RETURN_IF_ERROR(CopyParent(draft, parent, identities, request));
  *response.mutable_match() = PresentMatch(draft.match()->record, identities, SpectatorViewer());
  RETURN_IF_ERROR(PresentTerms(draft.match()->fold.terms(), options, *response.mutable_match()));
  return response;
}

}  // namespace scoresheet
