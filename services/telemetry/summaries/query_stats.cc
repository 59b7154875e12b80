#include "engine/core/status.h"
#include "services/base/executor.h"
#include "services/matches/index/search.h"
#include "services/matches/present.h"
#include "services/telemetry/calls.h"
#include "services/telemetry/summaries/answer.h"
#include "services/telemetry/summaries/pruned.h"
#include "services/telemetry/summaries/summariser.h"

namespace scoresheet {
namespace {

// Splitting unasked would mislead too: a caller may expect one row for each source.
absl::Status CheckNothingIsBlended(const std::vector<v1::QueryStatsResponse>& pages) {
  for (const v1::QueryStatsResponse& page : pages) {
    for (const v1::GroupStats& group : page.groups()) {
      if (group.blended().empty()) continue;
      return Invalid(
          "the matches differ in version, in profile or in whether bots played: set `split` for "
          "figures apart, or `merge` to blend them");
    }
  }
  return absl::OkStatus();
}

class StatsPager : public Pager<v1::QueryStatsResponse> {
 public:
  StatsPager(Summariser& summariser, v1::QueryStatsRequest request)
      : summariser_(summariser),
        repository_(summariser.repository()),
        request_(std::move(request)),
        began_ms_(summariser.now_ms()) {}

  absl::StatusOr<Page<v1::QueryStatsResponse>> NextPage() override {
    if (!answer_) {
      ASSIGN_OR_RETURN(answer_, StatsAnswer::For(repository_, request_));
    }
    if (pages_.empty()) {
      ASSIGN_OR_RETURN(const bool whole,
                       answer_->selection().NeedsScan() ? Scan() : QuerySummaries());
      if (whole) pages_ = answer_->Pages(repository_.registry());
      if (!request_.merge()) RETURN_IF_ERROR(CheckNothingIsBlended(pages_));
    }
    v1::QueryStatsResponse response;
    if (!pages_.empty()) response = std::move(pages_[sent_++]);
    if (progress_.caught_up()) *progress_.mutable_complete_at() = ToTimestamp(began_ms_);
    *response.mutable_progress() = progress_;
    const bool last = response.done();
    return Page<v1::QueryStatsResponse>{std::move(response), last};
  }

 private:
  // Takes one step towards an answer from the summaries, and returns whether that is complete.
  absl::StatusOr<bool> QuerySummaries() {
    ASSIGN_OR_RETURN(const auto before, summaries::ReadCurrentCheckpoint(repository_.store()));
    SetProgress(before, /*pruned=*/0);
    if (!progress_.caught_up()) {
      ASSIGN_OR_RETURN(const bool caught_up, summaries::IsCaughtUp(repository_, before));
      progress_.set_caught_up(caught_up);
    }
    // While sums are being inherited, they are wrong and not merely late.
    if ((request_.wait() || before.inherited) && !progress_.caught_up()) {
      ASSIGN_OR_RETURN(const bool caught_up, summariser_.CatchUp());
      progress_.set_caught_up(caught_up);
      if (!caught_up) return false;
    }

    RETURN_IF_ERROR(ReadSummaries());
    if (!consistent_) RETURN_IF_ERROR(summariser_.WhilePaused([this] { return ReadSummaries(); }));
    if (consistent_ || ++torn_reads_ < kMaxTornReads) return consistent_;
    return Refuse(v1::REASON_OVERLOADED,
                  "the summaries change faster than this query reads them; narrow it, or retry");
  }

  // The store has no snapshots, so the checkpoint is read before and after the rows.
  absl::Status ReadSummaries() {
    ASSIGN_OR_RETURN(const auto before, summaries::ReadCurrentCheckpoint(repository_.store()));
    RETURN_IF_ERROR(answer_->ReadFrom(repository_.store(), before));
    ASSIGN_OR_RETURN(const int64_t pruned, summaries::CountPruned(repository_.store()));
    ASSIGN_OR_RETURN(const auto after, summaries::ReadCurrentCheckpoint(repository_.store()));
    consistent_ = before.generation == after.generation && before.revision == after.revision;
    SetProgress(after, pruned);
    return absl::OkStatus();
  }

  void SetProgress(const summaries::Checkpoint& checkpoint, int64_t pruned) {
    progress_.set_feed_cursor(Cursor{checkpoint.cursor}.ToText());
    progress_.set_matches(checkpoint.matches + pruned);
    progress_.set_matches_unreadable(checkpoint.unreadable);
    if (checkpoint.complete_at_ms) {
      *progress_.mutable_complete_at() = ToTimestamp(*checkpoint.complete_at_ms);
    }
  }

  // Folds the next matches that pass the filter, and returns whether there were none left.
  absl::StatusOr<bool> Scan() {
    constexpr size_t kMatchesPerRead = 256;
    progress_.set_scanned(true);
    ASSIGN_OR_RETURN(const auto batch, FindMatches(repository_.store(), request_.filter(),
                                                   scan_cursor_, kMatchesPerRead));
    progress_.set_caught_up(batch.empty());
    if (batch.empty()) return true;

    std::vector<absl::StatusOr<std::optional<Contribution>>> results(batch.size());
    results.resize(
        ParallelForTimeSlice(batch.size(), [&](size_t i) { results[i] = ScanMatch(batch[i]); }));
    scan_cursor_ = batch[results.size() - 1].cursor;
    for (const auto& result : results) {
      if (IsPruned(result.status())) continue;
      if (IsUnreadable(result.status())) {
        progress_.set_matches_unreadable(progress_.matches_unreadable() + 1);
        continue;
      }
      RETURN_IF_ERROR(result.status());
      if (!*result) continue;
      answer_->Add((*result)->partition, (*result)->figures);
      progress_.set_matches(progress_.matches() + (*result)->figures.totals.matches);
    }
    return false;
  }

  absl::StatusOr<std::optional<Contribution>> ScanMatch(const StoredMatch& stored) const {
    ASSIGN_OR_RETURN(const MatchRecord match, MatchRecord::Parse(stored));
    ASSIGN_OR_RETURN(const SeatSet seats, answer_->selection().SeatsOf(repository_, match));
    if (seats == 0) return std::nullopt;
    ASSIGN_OR_RETURN(Contribution contribution, ContributionOf(repository_, match, seats));
    return std::optional(std::move(contribution));
  }

  static constexpr int kMaxTornReads = 10;

  Summariser& summariser_;
  const MatchRepository& repository_;
  const v1::QueryStatsRequest request_;
  const int64_t began_ms_;
  std::optional<StatsAnswer> answer_;
  v1::StatsProgress progress_;
  bool consistent_ = false;
  int torn_reads_ = 0;
  std::string scan_cursor_;
  std::vector<v1::QueryStatsResponse> pages_;
  size_t sent_ = 0;
};

}  // namespace

std::unique_ptr<Pager<v1::QueryStatsResponse>> PageStats(Summariser& summariser,
                                                         v1::QueryStatsRequest request) {
  return std::make_unique<StatsPager>(summariser, std::move(request));
}

}  // namespace scoresheet
