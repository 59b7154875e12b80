#include <algorithm>
#include <map>

#include "absl/strings/str_join.h"
#include "engine/core/status.h"
#include "services/audit/explain/explain.h"
#include "services/audit/explain/history.h"
#include "services/audit/explain/viewer_playback.h"
#include "services/matches/present.h"

namespace scoresheet {
namespace {

// What each source has done so far. Any may yet turn out to be a relic or the like.
class RelicAccounts {
 public:
  void Record(const Effect& effect, uint32_t turn) {
    if (effect.kind == effect_kind::kOffered || effect.kind == effect_kind::kLost) return;
    const bool of_relic = effect.kind == effect_kind::kGained ||
                          effect.kind == effect_kind::kRelic ||
                          effect.kind == effect_kind::kRelicBlocked;
    v1::RelicAccount* account = Find(effect.source);
    if (account == nullptr) {
      cut_ = cut_ || of_relic;
    } else if (effect.kind == effect_kind::kGained) {
      if (!account->has_gained_at_turn()) account->set_gained_at_turn(turn);
    } else if (effect.kind == effect_kind::kRelic) {
      AddTrigger(turn, *account);
    } else if (effect.kind == effect_kind::kRelicBlocked) {
      AddExcuse(effect.Text("reason"), turn, *account);
    } else {
      account->set_other_effects(account->other_effects() + 1);
      if (!account->has_first_other_turn()) account->set_first_other_turn(turn);
    }
  }

  void Show(v1::ExplainMatchResponse& page) const {
    page.set_relics_cut(cut_);
    for (const auto& [source, account] : accounts_) {
      if (!account.has_gained_at_turn() && account.triggers() == 0 && account.excuses().empty())
        continue;
      if (page.relics_size() == kMaxRelics) return page.set_relics_cut(true);
      v1::RelicAccount& shown = *page.add_relics();
      shown = account;
      shown.set_source(source);
    }
  }

 private:
  static constexpr size_t kMaxSources = 20'000;
  static constexpr int kMaxRelics = 1000;  // What fits one page.
  static constexpr int kMaxPerRelic = 10;  // Turns, and excuses.
  static constexpr size_t kReasonBytes = 100;

  // Null if there is no room for it.
  v1::RelicAccount* Find(const std::string& source) {
    const bool fits = accounts_.size() < kMaxSources && source.size() <= limits::kNameBytes;
    return fits || accounts_.contains(source) ? &accounts_[source] : nullptr;
  }

  static void AddTrigger(uint32_t turn, v1::RelicAccount& account) {
    account.set_triggers(account.triggers() + 1);
    const bool listed = !account.turns().empty() && *account.turns().rbegin() == turn;
    if (!listed && account.turns_size() < kMaxPerRelic) account.add_turns(turn);
  }

  static void AddExcuse(std::string_view reason, uint32_t turn, v1::RelicAccount& account) {
    auto& excuses = *account.mutable_excuses();
    auto excuse = std::find_if(excuses.begin(), excuses.end(),
                               [&](const auto& known) { return known.reason() == reason; });
    if (excuse == excuses.end()) {
      if (excuses.size() == kMaxPerRelic || reason.size() > kReasonBytes) return;
      excuses.Add()->set_reason(std::string(reason));
      excuse = excuses.end() - 1;
    }
    excuse->set_times(excuse->times() + 1);
    excuse->set_last_turn(turn);
  }

  std::map<std::string, v1::RelicAccount> accounts_;
  bool cut_ = false;
};

std::string DescribeRulesEnding(const Outcome& outcome, uint32_t seats) {
  std::string verdict = "won by seat " + absl::StrJoin(outcome.winners, " and seat ");
  if (seats == 1) verdict = "won";
  if (outcome.winners.empty()) verdict = seats == 1 ? "lost" : "drawn";
  if (!outcome.detail.empty()) verdict += fmt::format(" ({})", outcome.detail);
  return "the rules end the match: " + verdict + DescribePlaces(outcome.ranks, outcome.scores);
}

// UNSPECIFIED for an effect that is no turning point.
v1::Moment::Kind MomentOf(const Effect& effect, const RulesetInfo& rules) {
  if (effect.retracts != 0) return v1::Moment::KIND_RETRACTION;
  if (effect.kind == rules.death_kind) return v1::Moment::KIND_DEATH;
  if (effect.kind == effect_kind::kEliminated && rules.api_version >= 2) {
    return v1::Moment::KIND_ELIMINATION;
  }
  const bool swap =
      effect.kind == effect_kind::kSwapApplied || effect.kind == effect_kind::kSwapDropped;
  return swap ? v1::Moment::KIND_SWAP : v1::Moment::KIND_UNSPECIFIED;
}

class OutlinePager : public Pager<v1::ExplainMatchResponse> {
 public:
  OutlinePager(const MatchRepository& repository, v1::ExplainMatchRequest request)
      : repository_(repository), request_(std::move(request)) {}

  absl::StatusOr<Page<v1::ExplainMatchResponse>> NextPage() override {
    // A long, quiet match must not occupy a thread from start to end.
    constexpr size_t kEventsPerPage = 100'000;
    bytes_ = 0;
    if (!playback_) RETURN_IF_ERROR(Open());
    for (size_t i = 0; i < kEventsPerPage && !PageIsFull(bytes_) && !playback_->at_end(); ++i) {
      RETURN_IF_ERROR(Step());
    }
    if (playback_->at_end()) accounts_.Show(page_);
    return Page<v1::ExplainMatchResponse>{std::exchange(page_, {}), playback_->at_end()};
  }

 private:
  absl::Status Open() {
    ASSIGN_OR_RETURN(const MatchRecord match, repository_.Find(request_.match()));
    ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository_, request_.viewer(), match));
    ASSIGN_OR_RETURN(const Identities identities, repository_.IdentitiesOf(match));
    *page_.mutable_match() = PresentMatch(match, identities, request_.viewer());
    ASSIGN_OR_RETURN(undone_, FindUndoneTurns(repository_, match, viewer));
    ASSIGN_OR_RETURN(playback_, ViewerPlayback::Start(repository_, match, viewer));
    RecordEffects();
    return absl::OkStatus();
  }

  absl::Status Step() {
    ASSIGN_OR_RETURN(const Event* event, playback_->Peek());
    const EventKind kind = event->kind;
    std::string description;
    if (kind != EventKind::kAction) {
      description = DescribeEvent(playback_->fold(), *event, playback_->viewer());
    }
    RETURN_IF_ERROR(playback_->Step());
    if (IsTimer(kind)) {
      Add(v1::Moment::KIND_TIMER, description);
    } else if (kind == EventKind::kLeave) {
      Add(v1::Moment::KIND_LEAVE, description);
    } else if (kind == EventKind::kEnd) {
      if (playback_->fold().finished()) Add(v1::Moment::KIND_ENDING, description);
    } else if (kind != EventKind::kAction) {
      Add(v1::Moment::KIND_SWAP, description);
    }
    if (IsTurn(kind)) RecordEffects();
    return absl::OkStatus();
  }

  // Records the effects of the last turn, or of the start.
  void RecordEffects() {
    const Fold& fold = playback_->fold();
    const auto retraction = undone_.find(fold.turn());
    const bool retracted = retraction != undone_.end();
    for (const Effect& effect : playback_->effects()) {
      if (!retracted) accounts_.Record(effect, fold.turn());
      const v1::Moment::Kind kind = MomentOf(effect, fold.ruleset().info());
      if (kind == v1::Moment::KIND_UNSPECIFIED) continue;
      v1::Moment& moment = Add(kind, playback_->Describe(effect).description());
      // A swap or an elimination stands, whatever the rules undo.
      if (retracted && kind == v1::Moment::KIND_DEATH) {
        moment.set_retracted_at_turn(retraction->second);
      }
    }
    if (fold.finished()) {
      Add(v1::Moment::KIND_ENDING, DescribeRulesEnding(*fold.outcome(), fold.terms().seats));
    }
  }

  v1::Moment& Add(v1::Moment::Kind kind, const std::string& description) {
    v1::Moment& moment = *page_.add_moments();
    moment.set_turn(playback_->fold().turn());
    moment.set_kind(kind);
    moment.set_description(description);
    bytes_ += moment.ByteSizeLong();
    return moment;
  }

  MatchRepository repository_;
  v1::ExplainMatchRequest request_;
  std::optional<ViewerPlayback> playback_;
  UndoneTurns undone_;
  RelicAccounts accounts_;
  v1::ExplainMatchResponse page_;
  size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Pager<v1::ExplainMatchResponse>> PageOutline(const MatchRepository& repository,
                                                             v1::ExplainMatchRequest request) {
  return std::make_unique<OutlinePager>(repository, std::move(request));
}

}  // namespace scoresheet
