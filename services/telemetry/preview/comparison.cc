#include "services/telemetry/preview/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/core/json.h"
#include "engine/core/status.h"
#include "services/base/json_diff.h"
#include "services/matches/playback.h"
#include "services/telemetry/retractions.h"

namespace scoresheet {
namespace {

using Changes = std::vector<v1::FieldChange>;

template <typename T>
struct Both {
  T recorded;
  T patched;
};

v1::FieldChange MakeChange(std::string path, std::string before, std::string after) {
  v1::FieldChange change;
  change.set_path(std::move(path));
  change.set_before(std::move(before));
  change.set_after(std::move(after));
  return change;
}

std::string OutcomeJson(const Fold& fold) {
  return fold.finished() ? ToJson(fold.outcome()->ToProto()) : "";
}

std::string EliminatedJson(const Fold& fold) {
  return fmt::format("[{}]", fmt::join(SeatsIn(fold.eliminated()), ","));
}

// When it is due, in match time. Empty if it is not set.
std::string DueJson(const Fold& fold, std::string_view name) {
  const Timer* timer = fold.clock().Find(name);
  return timer != nullptr ? std::to_string(timer->due_ms) : "";
}

// Timer events are replayed where they were recorded. So without this, a patch that only changes a
// clock would seem to change nothing.
void AddTimerChanges(const Fold& recorded, const Fold& patched, Changes& changes) {
  std::set<std::string> names;
  for (const Fold* fold : {&recorded, &patched}) {
    for (const Timer& timer : fold->clock().timers()) names.insert(timer.name);
  }
  for (const std::string& name : names) {
    const std::string before = DueJson(recorded, name);
    const std::string after = DueJson(patched, name);
    if (before != after) changes.push_back(MakeChange("@timers." + name, before, after));
  }
}

// The two folds, with the effects of their last step.
class FoldPair {
 public:
  static absl::StatusOr<FoldPair> Start(const MatchRepository& repository, const MatchRecord& match,
                                        const Patch& patch) {
    std::vector<Effect> effects;
    ASSIGN_OR_RETURN(Playback recorded, Playback::FromStart(repository, match, &effects));
    return FoldPair(match, patch, std::move(recorded), std::move(effects));
  }

  const Fold& recorded() const { return recorded_.fold(); }
  const Fold& patched() const { return *patched_; }  // Unless there is a refusal.
  const absl::Status& refusal() const { return patched_.status(); }

  bool CanStep() const {
    return patched_.ok() && !patched_->finished() && recorded_.events() < events_;
  }

  absl::Status Step() {
    recorded_effects_.clear();
    patched_effects_.clear();
    ASSIGN_OR_RETURN(const Event* event, recorded_.Advance(events_, &recorded_effects_));
    absl::Status status = patch_.Apply(recorded().ruleset(), *event, *patched_, &patched_effects_);
    if (!status.ok()) patched_ = std::move(status);
    took_turn_ = IsTurn(event->kind);
    return absl::OkStatus();
  }

  // Each side leaves out the turns that it undoes.
  void CountEffects(SourceShifts& shifts, const Both<UndoneTurns>& undone = {}) const {
    const auto standing = [this](std::span<const Effect> effects, const UndoneTurns& turns) {
      return took_turn_ && turns.contains(recorded().turn()) ? effects.first(0) : effects;
    };
    shifts.Count(standing(recorded_effects_, undone.recorded),
                 standing(patched_effects_, undone.patched));
  }

  void NoteRetractions(Both<Retractions>& retractions) const {
    retractions.recorded.Add(recorded_effects_, recorded().turn());
    retractions.patched.Add(patched_effects_, recorded().turn());
  }

  // Not the digests, which cover the profile, nor the views, which may show it.
  bool SameState() const {
    thread_local ByteWriter before;  // Reused, because this runs for every event.
    thread_local ByteWriter after;
    before.Clear();
    after.Clear();
    recorded().game().Standing(before);
    patched().game().Standing(after);
    return before.bytes() == after.bytes();
  }

  absl::StatusOr<Changes> ViewChanges() const {
    ASSIGN_OR_RETURN(const MessagePtr before, recorded().game().View(Viewer::Auditor()));
    ASSIGN_OR_RETURN(const MessagePtr after, patched().game().View(Viewer::Auditor()));
    return DiffMessages(*before, *after);
  }

  // What the state does not hold: the outcome, eliminations, timers, and the size of what a relic
  // did. A shield can be given and gone within one turn.
  Changes OtherChanges() const {
    Changes changes;
    if (recorded().outcome() != patched().outcome()) {
      changes.push_back(MakeChange("@outcome", OutcomeJson(recorded()), OutcomeJson(patched())));
    }
    if (recorded().eliminated() != patched().eliminated()) {
      changes.push_back(
          MakeChange("@eliminated", EliminatedJson(recorded()), EliminatedJson(patched())));
    }
    AddTimerChanges(recorded(), patched(), changes);
    for (size_t i = 0; i < std::min(recorded_effects_.size(), patched_effects_.size()); ++i) {
      const Effect& was = recorded_effects_[i];
      const Effect& is = patched_effects_[i];
      if (was.kind != is.kind || was.source != is.source || was.target != is.target) break;
      if (was.kind != effect_kind::kRelic || was.value == is.value) continue;
      changes.push_back(MakeChange("@effects." + was.source, std::to_string(was.value),
                                   std::to_string(is.value)));
    }
    return changes;
  }

 private:
  FoldPair(const MatchRecord& match, const Patch& patch, Playback recorded,
           std::vector<Effect> effects)
      : patch_(patch),
        events_(match.events),
        recorded_(std::move(recorded)),
        recorded_effects_(std::move(effects)),
        patched_(patch.Start(recorded_.fold().terms(), &patched_effects_)) {}

  const Patch& patch_;
  uint32_t events_;
  Playback recorded_;
  std::vector<Effect> recorded_effects_;
  std::vector<Effect> patched_effects_;
  absl::StatusOr<Fold> patched_;
  bool took_turn_ = false;
};

class MatchComparer {
 public:
  MatchComparer(const MatchRepository& repository, const MatchRecord& match, const Patch& patch)
      : repository_(repository), match_(match), patch_(patch) {}

  absl::StatusOr<MatchComparison> Run() && {
    ASSIGN_OR_RETURN(FoldPair folds, FoldPair::Start(repository_, match_, patch_));
    if (ReasonOf(folds.refusal()) == v1::REASON_INVALID_PROFILE) {
      RETURN_IF_ERROR(patch_.status_on_defaults());  // Then the mistake is the patch's own.
    }
    Both<Retractions> retractions;
    while (folds.refusal().ok()) {
      folds.CountEffects(result_.shifts);
      folds.NoteRetractions(retractions);
      if (!result_.divergence) RETURN_IF_ERROR(LookForDifference(folds));
      if (!folds.CanStep()) break;
      RETURN_IF_ERROR(folds.Step());
    }
    if (!folds.refusal().ok() && !result_.divergence) RecordDivergence(folds, {});
    if (result_.divergence) SetVerdict(folds, *result_.divergence);
    if (!retractions.recorded.empty() || !retractions.patched.empty()) {
      RETURN_IF_ERROR(CountAgain({retractions.recorded.Undone(), retractions.patched.Undone()}));
    }
    return std::move(result_);
  }

 private:
  // Only the end tells which turns are undone.
  absl::Status CountAgain(const Both<UndoneTurns>& undone) {
    result_.shifts = {};
    ASSIGN_OR_RETURN(FoldPair folds, FoldPair::Start(repository_, match_, patch_));
    while (folds.refusal().ok()) {
      folds.CountEffects(result_.shifts, undone);
      if (!folds.CanStep()) break;
      RETURN_IF_ERROR(folds.Step());
    }
    return absl::OkStatus();
  }

  absl::Status LookForDifference(const FoldPair& folds) {
    const auto ignored = [this](const v1::FieldChange& c) { return patch_.Ignores(c.path()); };
    if (!folds.SameState()) {
      ASSIGN_OR_RETURN(Changes changes, folds.ViewChanges());
      // Another version may encode the same state otherwise.
      const bool unseen =
          changes.empty() && &folds.recorded().ruleset() == &folds.patched().ruleset();
      std::erase_if(changes, ignored);
      if (unseen || !changes.empty()) {
        RETURN_IF_ERROR(RemoveProfileFields(folds.recorded().tally().events(), changes));
        RecordDivergence(folds, changes);
        return absl::OkStatus();
      }
    }
    Changes others = folds.OtherChanges();
    std::erase_if(others, ignored);
    if (!others.empty()) RecordDivergence(folds, others);
    return absl::OkStatus();
  }

  // Fields that differed a step earlier, while the states were the same, only show the profile: a
  // price list, say. A fold cannot step back, so this plays up to there again, once a match.
  absl::Status RemoveProfileFields(uint32_t events, Changes& changes) const {
    if (events == 0 || changes.size() < 2) return absl::OkStatus();
    ASSIGN_OR_RETURN(FoldPair earlier, FoldPair::Start(repository_, match_, patch_));
    while (earlier.CanStep() && earlier.recorded().tally().events() + 1 < events) {
      RETURN_IF_ERROR(earlier.Step());
    }
    RETURN_IF_ERROR(earlier.refusal());
    ASSIGN_OR_RETURN(const Changes earlier_changes, earlier.ViewChanges());
    std::set<std::string_view> paths;
    for (const v1::FieldChange& change : earlier_changes) paths.insert(change.path());
    const auto differed_earlier = [&](const v1::FieldChange& c) {
      return paths.contains(c.path());
    };
    if (!std::ranges::all_of(changes, differed_earlier)) std::erase_if(changes, differed_earlier);
    return absl::OkStatus();
  }

  void RecordDivergence(const FoldPair& folds, const Changes& changes) {
    constexpr int kChangesShown = 8;
    constexpr size_t kBytesShown = 4 * limits::kKiB;
    v1::Divergence& divergence = result_.divergence.emplace();
    divergence.set_match(match_.id);
    divergence.set_seats(match_.header.seats());
    divergence.set_turn(folds.recorded().turn());
    if (!changes.empty()) divergence.set_field(changes.front().path());
    size_t bytes = 0;
    for (const v1::FieldChange& change : changes) {
      if (divergence.changes_size() == kChangesShown || bytes > kBytesShown) break;
      bytes += change.ByteSizeLong();
      *divergence.add_changes() = change;
    }
  }

  void SetVerdict(const FoldPair& folds, v1::Divergence& divergence) const {
    divergence.set_last_turn(folds.recorded().turn());
    if (match_.finished()) *divergence.mutable_outcome() = match_.summary.outcome();
    if (!folds.refusal().ok()) {
      divergence.set_reason(std::string(MessageOf(folds.refusal())));
      return divergence.set_verdict(v1::PREVIEW_VERDICT_ILLEGAL);
    }
    const std::optional<Outcome>& patched = folds.patched().outcome();
    if (patched) *divergence.mutable_patched_outcome() = patched->ToProto();
    if (!patched || !match_.finished())
      return divergence.set_verdict(v1::PREVIEW_VERDICT_LOG_ENDED);
    const v1::Outcome& recorded = divergence.outcome();
    // Rules that only begin to give ranks, or cease to, have moved nobody.
    const bool same = std::ranges::is_permutation(patched->winners, recorded.winners()) &&
                      (patched->ranks.empty() || recorded.ranks().empty() ||
                       std::ranges::equal(patched->ranks, recorded.ranks()));
    divergence.set_verdict(same ? v1::PREVIEW_VERDICT_SAME_OUTCOME
                                : v1::PREVIEW_VERDICT_OUTCOME_CHANGED);
  }

  const MatchRepository& repository_;
  const MatchRecord& match_;
  const Patch& patch_;
  MatchComparison result_;
};

}  // namespace

absl::StatusOr<MatchComparison> CompareMatch(const MatchRepository& repository,
                                             const MatchRecord& match, const Patch& patch) {
  return MatchComparer(repository, match, patch).Run();
}

}  // namespace scoresheet
