#include <algorithm>

#include "engine/core/status.h"
#include "services/audit/explain/explain.h"
#include "services/audit/explain/history.h"
#include "services/audit/explain/viewer_playback.h"
#include "services/base/json_diff.h"
#include "services/matches/present.h"

namespace scoresheet {
namespace {

constexpr int kMaxListed = 100;

// Lists the relics that are held, and are the source of none of `effects`.
void ListIdle(const History& history, const Ruleset& ruleset, const Message& profile,
              const std::vector<Effect>& effects, v1::ExplainTurnResponse& response) {
  const UndoneTurns undone = history.retractions.Undone();
  const auto stands = [&](const History::Count& count) { return !undone.contains(count.turn); };
  for (const auto& [key, counts] : history.stacks) {
    const auto last = std::find_if(counts.rbegin(), counts.rend(), stands);
    const int64_t stacks = last != counts.rend() ? last->stacks : 0;
    if (stacks == 0) continue;
    if (std::ranges::find(effects, key.first, &Effect::source) != effects.end()) continue;
    if (response.idle_size() == kMaxListed) {
      response.set_idle_omitted(response.idle_omitted() + 1);
      continue;
    }
    v1::IdleRelic& idle = *response.add_idle();
    idle.set_source(key.first);
    idle.set_seat(key.second);
    idle.set_stacks(stacks);
    constexpr int64_t kMaxStacksDescribed = 1000;
    if (stacks > kMaxStacksDescribed) continue;
    for (const v1::CatalogueEntry& entry : ruleset.Catalogue(profile, stacks)) {
      if (entry.id() == key.first) idle.set_rule(entry.description());
    }
  }
}

class TurnExplainer {
 public:
  // Both stand at the turn before the one to explain, or at the start.
  TurnExplainer(ViewerPlayback playback, History history, v1::PayloadForm form)
      : playback_(std::move(playback)), form_(form), history_(std::move(history)) {}

  absl::StatusOr<v1::ExplainTurnResponse> Explain(uint32_t turn) && {
    response_.set_turn(turn);
    if (history_.swapped_at_turn) response_.set_swapped_at_turn(*history_.swapped_at_turn);
    if (turn > 0) RETURN_IF_ERROR(AddEventsBefore());

    // A swap applies after the turn, so the profile is taken before it.
    const MessagePtr profile(fold().profile().New());
    profile->CopyFrom(fold().profile());
    if (turn > 0) {
      ASSIGN_OR_RETURN(*response_.mutable_event(), TakeEvent());
    }
    AddProfileChanges(*profile);
    for (const Effect& effect : playback_.effects()) {
      *response_.add_effects() = playback_.Describe(effect);
    }
    ListIdle(history_, fold().ruleset(), *profile, playback_.effects(), response_);
    if (fold().finished()) *response_.mutable_outcome() = fold().outcome()->ToProto();
    return std::move(response_);
  }

 private:
  const Fold& fold() const { return playback_.fold(); }

  // Plays on until a turn is next.
  absl::Status AddEventsBefore() {
    while (true) {
      ASSIGN_OR_RETURN(const Event* next, playback_.Peek());
      if (IsTurn(next->kind)) return absl::OkStatus();
      if (response_.before_size() == kMaxListed) response_.mutable_before()->DeleteSubrange(0, 1);
      ASSIGN_OR_RETURN(v1::Event before, TakeEvent());
      // A hundred whole profiles would not fit a reply.
      if (before.has_propose()) before.mutable_propose()->clear_profile();
      before.clear_stored_body();
      *response_.add_before() = std::move(before);
    }
  }

  absl::StatusOr<v1::Event> TakeEvent() {
    ASSIGN_OR_RETURN(const Event* event, playback_.Peek());
    ASSIGN_OR_RETURN(v1::Event shown,
                     PresentEvent(fold().ruleset(), *event, {playback_.viewer(), form_}));
    shown.set_description(DescribeEvent(fold(), *event, playback_.viewer()));
    RETURN_IF_ERROR(playback_.Step());
    return shown;
  }

  void AddProfileChanges(const Message& profile) {
    for (v1::FieldChange& change :
         DiffMessages(*fold().ruleset().info().default_profile, profile)) {
      if (response_.profile_changes_size() < kMaxListed) {
        *response_.add_profile_changes() = std::move(change);
      } else {
        response_.set_profile_changes_omitted(response_.profile_changes_omitted() + 1);
      }
    }
  }

  ViewerPlayback playback_;
  v1::PayloadForm form_;
  History history_;
  v1::ExplainTurnResponse response_;
};

absl::StatusOr<MessagePtr> ViewAtTurn(const MatchRepository& repository, const MatchRecord& match,
                                      uint32_t turn, Viewer viewer) {
  ASSIGN_OR_RETURN(const Playback playback, Playback::AtTurn(repository, match, turn));
  return playback.fold().game().View(viewer);
}

}  // namespace

absl::StatusOr<v1::ExplainTurnResponse> ExplainTurn(const MatchRepository& repository,
                                                    const v1::ExplainTurnRequest& request) {
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(request.match()));
  ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository, request.viewer(), match));
  RETURN_IF_ERROR(CheckHasTurn(match, request.turn()));
  ASSIGN_OR_RETURN(const Identities identities, repository.IdentitiesOf(match));
  ASSIGN_OR_RETURN(auto before,
                   PlayTo(repository, match, viewer, std::max(request.turn(), 1U) - 1));
  if (request.turn() == 0) before.second = History();  // The start is what is explained.
  TurnExplainer explainer(std::move(before.first), std::move(before.second), request.form());
  ASSIGN_OR_RETURN(v1::ExplainTurnResponse response, std::move(explainer).Explain(request.turn()));
  ASSIGN_OR_RETURN(const UndoneTurns undone, FindUndoneTurns(repository, match, viewer));
  if (const auto by = undone.find(request.turn()); by != undone.end()) {
    response.set_retracted_at_turn(by->second);
  }
  *response.mutable_match() = PresentMatch(match, identities, request.viewer());
  return response;
}

absl::StatusOr<v1::DiffStateResponse> DiffState(const MatchRepository& repository,
                                                const v1::DiffStateRequest& request) {
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(request.match()));
  ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository, request.viewer(), match));
  ASSIGN_OR_RETURN(const MessagePtr from,
                   ViewAtTurn(repository, match, request.from_turn(), viewer));
  ASSIGN_OR_RETURN(const MessagePtr to, ViewAtTurn(repository, match, request.to_turn(), viewer));
  const std::vector<v1::FieldChange> changes = DiffMessages(*from, *to);
  v1::DiffStateResponse response;
  size_t shown = 0;
  for (size_t bytes = 0; shown < changes.size() && bytes < kPageBytes; ++shown) {
    bytes += changes[shown].ByteSizeLong();
    *response.add_changes() = changes[shown];
  }
  response.set_omitted(changes.size() - shown);
  return response;
}

}  // namespace scoresheet
