#include "tests/services/server/crashes/retention.h"

#include <algorithm>

#include "engine/core/status.h"

namespace scoresheet::test {
namespace {

constexpr uint32_t kMovesOfFinishedMatch = 2;

}  // namespace

absl::Status Retention::Import(Api& api) {
  if (matches_.empty() || matches_.back().stored) {
    matches_.push_back({.id = fmt::format("finished-{:03}", matches_.size()),
                        .player = fmt::format("p{:016x}", random_())});
  }
  Match& match = matches_.back();
  v1::ImportMatchesRequest request;
  v1::ImportedMatch& imported = *request.add_matches();
  imported = KnightDance(match.id, kMovesOfFinishedMatch);
  imported.mutable_spec()->add_players(match.player);
  imported.mutable_spec()->add_players("opponent");
  imported.add_events()->mutable_end()->set_reason(v1::END_REASON_RESIGNED);

  ASSIGN_OR_RETURN(const AnySession session,
                   api.OpenSession(MethodOf<v1::ImportMatchesRequest>(api), {}));
  ASSIGN_OR_RETURN(const v1::ImportMatchesResponse response, Exchange(session, request));
  if (response.results(0).has_error()) return FromError(response.results(0).error());
  match.stored = true;
  return absl::OkStatus();
}

absl::Status Retention::Prune(Api& api, int64_t now_ms) {
  RETURN_IF_ERROR(Import(api));
  for (Match& match : matches_) match.prune = std::max(match.prune, Removal::kAsked);
  v1::PruneRequest request;
  request.mutable_before()->set_seconds(now_ms / 1000 + 1);
  const Pages pages(api, request);
  while (true) {
    const auto step = pages.Next().get();
    ordeal_.crashes_while_pruning += step.ok() ? 0 : 1;
    ASSIGN_OR_RETURN(const auto page, step);
    if (!page) return absl::OkStatus();
    if (page->damaged() > 0 && !drive_.dead()) return Damaged("a prune finds a match damaged");
    for (const std::string& id : page->matches()) {
      const auto match = std::ranges::find(matches_, id, &Match::id);
      if (match == matches_.end()) return Damaged("the live match {} was pruned", id);
      match->prune = Removal::kDone;
      ++ordeal_.pruned;
    }
  }
}

absl::Status Retention::Erase(Api& api) {
  RETURN_IF_ERROR(Import(api));
  Match& match = matches_[random_() % matches_.size()];
  match.erasure = std::max(match.erasure, Removal::kAsked);
  const bool was_on_drive = drive_.CouldHold(match.player);
  v1::ErasePlayerRequest request;
  request.set_player(match.player);
  const absl::Status erased = Start(api, request).get().status();
  ordeal_.crashes_while_erasing += erased.ok() ? 0 : 1;
  RETURN_IF_ERROR(erased);
  match.erasure = Removal::kDone;
  ordeal_.erased += was_on_drive ? 1 : 0;
  if (!drive_.CouldHold(match.player)) return absl::OkStatus();
  return Damaged("the player of {} was erased, and is still on the drive", match.id);
}

absl::Status Retention::Audit(Api& api) {
  for (Match& match : matches_) {
    if (match.stored) RETURN_IF_ERROR(Within(match.id, AuditMatch(api, match)));
  }
  return absl::OkStatus();
}

absl::Status Retention::AuditMatch(Api& api, Match& match) {
  v1::GetMatchRequest get;
  get.set_match(match.id);
  get.mutable_viewer()->mutable_auditor();
  const auto found = Start(api, get).get();
  const bool pruned = IsPruned(found.status());
  if (!pruned) RETURN_IF_ERROR(found.status());
  RETURN_IF_ERROR(Observe(match.prune, pruned, "the match"));

  bool named = false;
  if (pruned) {
    v1::GetTombstoneRequest tombstone;
    tombstone.set_match(match.id);
    RETURN_IF_ERROR(Start(api, tombstone).get().status());
  } else {
    if (found->match().events() != kMovesOfFinishedMatch + 1) return Damaged("it is not whole");
    named = found->match().players(0) == match.player;
    RETURN_IF_ERROR(Observe(match.erasure, !named, "its player"));
  }

  v1::ListMatchesRequest search;
  search.mutable_filter()->set_player(match.player);
  ASSIGN_OR_RETURN(const v1::ListMatchesResponse listed, Start(api, search).get());
  if (listed.matches_size() == (named ? 1 : 0)) return absl::OkStatus();
  return Damaged("a search for its player finds {} matches", listed.matches_size());
}

absl::Status Retention::Observe(Removal& removal, bool gone, std::string_view what) {
  if (gone && removal == Removal::kNotAsked) return Damaged("{} has gone unasked", what);
  if (!gone && removal == Removal::kDone) return Damaged("{} was removed, and is back", what);
  removal = gone ? Removal::kDone : Removal::kNotAsked;
  return absl::OkStatus();
}

std::vector<std::string> Retention::PrunedMatches() const {
  std::vector<std::string> ids;
  for (const Match& match : matches_) {
    if (match.prune == Removal::kDone) ids.push_back(match.id);
  }
  return ids;
}

}  // namespace scoresheet::test
