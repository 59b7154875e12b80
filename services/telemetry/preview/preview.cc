#include <algorithm>
#include <deque>
#include <map>

#include "engine/core/status.h"
#include "services/base/executor.h"
#include "services/matches/filter.h"
#include "services/matches/index/search.h"
#include "services/matches/present.h"
#include "services/telemetry/calls.h"
#include "services/telemetry/preview/comparison.h"
#include "services/telemetry/summaries/selection.h"

namespace scoresheet {
namespace {

// The counts of a preview so far.
class PreviewTotals {
 public:
  void Add(const MatchComparison& comparison, const v1::StatsScope& scope) {
    const std::optional<v1::Divergence>& divergence = comparison.divergence;
    if (divergence) ++verdicts_[divergence->verdict()];
    if (divergence && divergence->verdict() == v1::PREVIEW_VERDICT_DAMAGED) return;
    ++matches_;
    shifts_.Add(comparison.shifts, scope);
    if (!divergence) return;
    ++diverged_;
    if (!divergence->field().empty() && divergence->field().size() <= limits::kNameBytes) {
      ++first_fields_[WithoutIndexes(divergence->field())];
    }
  }

  void ShowCounts(v1::PreviewResponse& page) {
    page.set_matches(matches_);
    page.set_diverged(diverged_);
    page.set_same_outcome(verdicts_[v1::PREVIEW_VERDICT_SAME_OUTCOME]);
    page.set_outcome_changed(verdicts_[v1::PREVIEW_VERDICT_OUTCOME_CHANGED]);
    page.set_illegal(verdicts_[v1::PREVIEW_VERDICT_ILLEGAL]);
    page.set_log_ended(verdicts_[v1::PREVIEW_VERDICT_LOG_ENDED]);
    page.set_damaged(verdicts_[v1::PREVIEW_VERDICT_DAMAGED]);
  }

  void ShowRankings(v1::PreviewResponse& page) const {
    constexpr size_t kFieldsShown = 100;
    constexpr size_t kSourcesShown = 1000;
    std::vector<std::pair<std::string, uint64_t>> fields(first_fields_.begin(),
                                                         first_fields_.end());
    std::ranges::sort(fields, [](const auto& a, const auto& b) {
      return a.second != b.second ? a.second > b.second : a.first < b.first;
    });
    fields.resize(std::min(fields.size(), kFieldsShown));
    page.set_first_fields_omitted(first_fields_.size() - fields.size());
    for (const auto& [field, matches] : fields) {
      v1::FirstField& shown = *page.add_first_fields();
      shown.set_field(field);
      shown.set_matches(matches);
    }
    std::vector<v1::SourceShift> moved = shifts_.Moved();
    page.set_sources_omitted(moved.size() - std::min(moved.size(), kSourcesShown));
    moved.resize(moved.size() - page.sources_omitted());
    page.mutable_sources()->Add(moved.begin(), moved.end());
  }

 private:
  uint64_t matches_ = 0;
  uint64_t diverged_ = 0;
  std::map<v1::PreviewVerdict, uint64_t> verdicts_;
  std::map<std::string, uint64_t> first_fields_;
  SourceShifts shifts_;
};

MatchComparison DamagedComparison(const std::string& match, const absl::Status& damage) {
  v1::Divergence divergence;
  divergence.set_match(match);
  divergence.set_verdict(v1::PREVIEW_VERDICT_DAMAGED);
  divergence.set_reason(std::string(MessageOf(damage)));
  return {.divergence = std::move(divergence)};
}

class PreviewPager : public Pager<v1::PreviewResponse> {
 public:
  PreviewPager(const MatchRepository& repository, v1::PreviewRequest request)
      : repository_(repository), request_(std::move(request)) {}

  absl::StatusOr<Page<v1::PreviewResponse>> NextPage() override {
    if (!patch_) RETURN_IF_ERROR(Open());
    v1::PreviewResponse page;
    if (compared_.empty()) {
      ASSIGN_OR_RETURN(const std::vector<StoredMatch> batch, NextBatch());
      RETURN_IF_ERROR(Compare(batch));
      page.set_done(batch.empty());
    }
    for (size_t bytes = 0; !compared_.empty() && bytes < kPageBytes; compared_.pop_front()) {
      const MatchComparison& next = compared_.front();
      totals_.Add(next, request_.scope());
      if (!next.divergence) continue;
      bytes += next.divergence->ByteSizeLong();
      *page.add_divergences() = *next.divergence;
    }
    totals_.ShowCounts(page);
    const bool last = page.done();
    if (last) totals_.ShowRankings(page);
    return Page<v1::PreviewResponse>{std::move(page), last};
  }

 private:
  absl::Status Open() {
    RETURN_IF_ERROR(CheckNoneIsEmpty(request_));
    RETURN_IF_ERROR(CheckNoneIsEmpty(request_.filter(), "filter."));
    ASSIGN_OR_RETURN(const Viewer viewer, ReadViewer(request_.viewer()));
    auditor_ = viewer.is_auditor();
    std::string game = request_.filter().game();
    if (!request_.match().empty()) {
      ASSIGN_OR_RETURN(const MatchRecord match, repository_.Find(request_.match()));
      RETURN_IF_ERROR(ViewerOf(repository_, request_.viewer(), match).status());
      if (!SeesSecrets(request_.viewer(), match)) {
        return Refuse(v1::REASON_NOT_ALLOWED, "only an auditor may preview a match with secrets");
      }
      if (game.empty()) game = match.header.game();
    }
    ASSIGN_OR_RETURN(patch_, Patch::Read(repository_.registry(), game, request_));
    request_.mutable_filter()->set_game(patch_->game());
    if (request_.match().empty() && !request_.filter().has_voided()) {
      request_.mutable_filter()->set_voided(false);
    }
    if (request_.scope().stacks() != 0) {
      return Invalid("scope.stacks: a preview is of whole matches, in which stacks change");
    }
    ASSIGN_OR_RETURN(selection_, Selection::Read(repository_, request_.filter(), request_.scope()));
    return absl::OkStatus();
  }

  // Empty at the end.
  absl::StatusOr<std::vector<StoredMatch>> NextBatch() {
    constexpr size_t kMatchesPerCore = 128;
    std::vector<StoredMatch> batch;
    if (request_.match().empty()) {
      ASSIGN_OR_RETURN(batch, FindMatches(repository_.store(), request_.filter(), cursor_,
                                          kMatchesPerCore * CoreCount()));
    } else if (!std::exchange(named_is_read_, true)) {
      ASSIGN_OR_RETURN(batch.emplace_back(), repository_.store().GetMatch(request_.match()));
    }
    return batch;
  }

  // Compares as many as there is time for, and moves the cursor past them.
  absl::Status Compare(const std::vector<StoredMatch>& batch) {
    std::vector<absl::StatusOr<std::optional<MatchComparison>>> results(batch.size());
    const size_t compared = ParallelForTimeSlice(
        batch.size(), [&](size_t i) { results[i] = CompareIfChosen(batch[i]); });
    for (size_t i = 0; i < compared; ++i) {
      cursor_ = batch[i].cursor;
      if (IsPruned(results[i].status())) continue;
      if (IsUnreadable(results[i].status())) {
        // The cause can quote a digest or a rule's refusal, and the match may be a live one.
        compared_.push_back(DamagedComparison(
            batch[i].id, auditor_ ? results[i].status() : Damaged("it does not fold")));
        continue;
      }
      RETURN_IF_ERROR(results[i].status());
      std::optional<MatchComparison>& result = *results[i];
      if (result) compared_.push_back(*std::move(result));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::optional<MatchComparison>> CompareIfChosen(const StoredMatch& stored) const {
    ASSIGN_OR_RETURN(const MatchRecord match, repository_.Read(stored));
    if (!SeesSecrets(request_.viewer(), match)) return std::nullopt;
    ASSIGN_OR_RETURN(const bool passes, repository_.Passes(match, request_.filter()));
    if (!passes) return std::nullopt;
    // A fork repeats its parent's turns, which would count twice.
    const bool wants_forks =
        !request_.match().empty() || request_.filter().origin() == v1::ORIGIN_FORKED;
    if (match.header.origin() == v1::ORIGIN_FORKED && !wants_forks) return std::nullopt;
    if (request_.scope().ByteSizeLong() > 0) {
      ASSIGN_OR_RETURN(const Partition partition, PartitionOf(repository_, match));
      if (!selection_->Includes(partition)) return std::nullopt;
      ASSIGN_OR_RETURN(const SeatSet seats,
                       selection_->SeatsWhere(repository_, match, SetupUse::kRead));
      if (seats == 0) return std::nullopt;
    }
    ASSIGN_OR_RETURN(MatchComparison comparison, CompareMatch(repository_, match, *patch_));
    return std::optional(std::move(comparison));
  }

  MatchRepository repository_;
  v1::PreviewRequest request_;
  bool auditor_ = false;
  std::optional<Patch> patch_;
  std::optional<Selection> selection_;
  std::string cursor_;
  bool named_is_read_ = false;
  std::deque<MatchComparison> compared_;  // Not yet in a page.
  PreviewTotals totals_;
};

}  // namespace

std::unique_ptr<Pager<v1::PreviewResponse>> PagePreview(const MatchRepository& repository,
                                                        v1::PreviewRequest request) {
  return std::make_unique<PreviewPager>(repository, std::move(request));
}

}  // namespace scoresheet
