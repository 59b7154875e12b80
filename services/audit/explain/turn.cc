#include <algorithm>
#include <map>

#include "engine/core/status.h"
#include "services/audit/explain/explain.h"
#include "services/audit/explain/viewer_playback.h"
#include "services/base/json_diff.h"
#include "services/matches/present.h"
#include "services/telemetry/facts.h"

namespace scoresheet {
namespace {

constexpr int kMaxListed = 100;

// Who holds how many of what, by the `gained` and `lost` effects.
class HeldRelics {
 public:
  void Record(const std::vector<Effect>& effects, Seat actor) {
    for (const Effect& effect : effects) {
      const bool gained = effect.kind == effect_kind::kGained;
      if (!gained && effect.kind != effect_kind::kLost) continue;
      const Key key(effect.source, static_cast<Seat>(SeatOfEffect(effect, actor)));
      // A script need not count stacks.
      stacks_[key] = std::max<int64_t>(effect.Number("stacks"), gained ? 1 : 0);
      if (stacks_[key] == 0) stacks_.erase(key);
    }
  }

  // Lists the relics that are the source of none of `effects`.
  void ListIdle(const Ruleset& ruleset, const Message& profile, const std::vector<Effect>& effects,
                v1::ExplainTurnResponse& response) const {
    for (const auto& [key, stacks] : stacks_) {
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

 private:
  using Key = std::pair<std::string, Seat>;
  std::map<Key, int64_t> stacks_;
};

class TurnExplainer {
 public:
  TurnExplainer(ViewerPlayback playback, v1::PayloadForm form)
      : playback_(std::move(playback)), form_(form) {}

  absl::StatusOr<v1::ExplainTurnResponse> Explain(uint32_t turn) && {
    response_.set_turn(turn);
    if (turn > 0) RETURN_IF_ERROR(AdvanceTo(turn));

    // A swap applies after the action, so the profile is taken before it.
    const MessagePtr profile(fold().profile().New());
    profile->CopyFrom(fold().profile());
    if (turn > 0) {
      ASSIGN_OR_RETURN(*response_.mutable_event(), TakeEvent());
    }
    AddProfileChanges(*profile);
    for (const Effect& effect : playback_.effects()) {
      *response_.add_effects() = playback_.Describe(effect);
    }
    held_.ListIdle(fold().ruleset(), *profile, playback_.effects(), response_);
    if (fold().finished()) *response_.mutable_outcome() = fold().outcome()->ToProto();
    return std::move(response_);
  }

 private:
  const Fold& fold() const { return playback_.fold(); }

  // Plays on until that turn's action is next.
  absl::Status AdvanceTo(uint32_t turn) {
    while (true) {
      held_.Record(playback_.effects(), playback_.actor());
      const auto& effects = playback_.effects();
      if (std::ranges::find(effects, effect_kind::kSwapApplied, &Effect::kind) != effects.end()) {
        response_.set_swapped_at_turn(fold().turn());
      }
      ASSIGN_OR_RETURN(const Event* next, playback_.Peek());
      if (next->turn == turn) return absl::OkStatus();
      if (next->turn + 1 < turn || next->kind == EventKind::kAction) {
        RETURN_IF_ERROR(playback_.Step());
        continue;
      }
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
  HeldRelics held_;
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
  ASSIGN_OR_RETURN(ViewerPlayback playback, ViewerPlayback::Start(repository, match, viewer));
  ASSIGN_OR_RETURN(v1::ExplainTurnResponse response,
                   TurnExplainer(std::move(playback), request.form()).Explain(request.turn()));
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
