#include <algorithm>
#include <iterator>
#include <map>
#include <vector>

#include "engine/core/mutex.h"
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

using Segments = std::map<Segment, SeatSet>;  // The seats of one match.

// Whether the caller sees its label only where that is public.
bool MayBeHidden(const v1::StatsScope& scope, const FieldName& field) {
  return field.kind() != FieldName::Kind::kSetup &&
         std::ranges::none_of(SeatsIn(AllSeats(limits::kSeats)), [&](Seat seat) {
           return SeesPrivateLabel(scope, field.KeyFor(seat));
         });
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
      unseen_ = answer_->grouping().fields();
      std::ranges::copy(answer_->selection().tested_fields(), std::back_inserter(unseen_));
    }
    if (!whole_) {
      ASSIGN_OR_RETURN(whole_, answer_->NeedsScan() ? Scan() : QuerySummaries());
      // Splitting unasked would mislead too: a caller may expect one row for each source.
      if (whole_ && !request_.merge() && answer_->blends()) {
        return Invalid(
            "the matches differ in version, in profile or in whether bots played: set `split` for "
            "figures apart, or `merge` to blend them");
      }
    }
    v1::QueryStatsResponse response;
    if (whole_) response = answer_->TakePage(repository_.registry());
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
    if (batch.empty()) {
      RETURN_IF_ERROR(CheckFieldsWereSeen());
      return true;
    }

    std::vector<absl::Status> results(batch.size());
    results.resize(
        ParallelForTimeSlice(batch.size(), [&](size_t i) { results[i] = ScanMatch(batch[i]); }));
    scan_cursor_ = batch[results.size() - 1].cursor;
    for (const absl::Status& result : results) {
      if (IsUnreadable(result)) {
        progress_.set_matches_unreadable(progress_.matches_unreadable() + 1);
      } else if (!IsPruned(result)) {
        RETURN_IF_ERROR(result);
      }
    }
    return false;
  }

  // A match's figures can take megabytes, so they are added at once and not kept.
  absl::Status ScanMatch(const StoredMatch& stored) {
    ASSIGN_OR_RETURN(const MatchRecord match, repository_.Read(stored));
    NoteVisibleFields(match);
    ASSIGN_OR_RETURN(const SeatSet seats, answer_->selection().SeatsOf(repository_, match));
    if (seats == 0) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Partition partition, CountedPartitionOf(repository_, match));
    if (!answer_->grouping().SideOf(partition)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Segments segments, SegmentsOf(match, seats));
    ASSIGN_OR_RETURN(const std::vector<Figures> figures, Count(match, segments));

    const MutexLock lock(scan_mutex_);
    progress_.set_matches(progress_.matches() + figures[0].totals.matches);
    auto segment = segments.begin();
    for (const Figures& own : figures)
      RETURN_IF_ERROR(answer_->Add(partition, (segment++)->first, own));
    return absl::OkStatus();
  }

  absl::StatusOr<Segments> SegmentsOf(const MatchRecord& match, SeatSet seats) const {
    MatchFields fields(repository_, match, request_.scope());
    const bool reads_setup = SetupUseInFigures(match) == SetupUse::kRead;
    Segments segments;
    for (const Seat seat : SeatsIn(seats)) {
      Segment segment;
      for (const FieldName& field : answer_->grouping().fields()) {
        std::string& value = segment.emplace_back();
        if (field.kind() == FieldName::Kind::kSetup && !reads_setup) continue;
        ASSIGN_OR_RETURN(value, fields.ValueOf(field, seat));
      }
      segments[segment] |= SeatBit(seat);
    }
    return segments;
  }

  // The figures of each segment. A match that is left out has only the first's, to be counted once.
  absl::StatusOr<std::vector<Figures>> Count(const MatchRecord& match,
                                             const Segments& segments) const {
    if (CountsAsOpen(match)) return std::vector{Figures{.totals = {.open = 1}}};
    const std::optional<std::vector<Decimal>> metric = answer_->selection().MetricOf(match);
    if (!metric) return std::vector{Figures{.totals = {.unmeasured = 1}}};
    std::vector<CountingOptions> ways;
    ways.reserve(segments.size());
    for (const auto& [segment, seats] : segments) {
      ways.push_back({.seats = match.header.seats(),
                      .counted = seats,
                      .metric = *metric,
                      .pairs = request_.pairs()});
    }
    return FiguresOf(repository_, match, ways);
  }

  // An answer that took a hidden or mistyped field for an absent one would mislead.
  absl::Status CheckFieldsWereSeen() const {
    for (const FieldName& field : unseen_) {
      if (MayBeHidden(answer_->selection().scope(), field)) {
        return Refuse(v1::REASON_NOT_ALLOWED,
                      "{} is public in none of these matches, and `serve --analyst-label` does not "
                      "name its label",
                      Quote(field.text()));
      }
      if (any_finished_) {
        return Invalid("no finished match that passes the filter has {}", Quote(field.text()));
      }
    }
    return absl::OkStatus();
  }

  void NoteVisibleFields(const MatchRecord& match) {
    const MutexLock lock(scan_mutex_);
    if (unseen_.empty() || match.header.game() != request_.filter().game()) return;
    MatchFields fields(repository_, match, request_.scope());
    const bool reads_setup = SetupUseInFigures(match) == SetupUse::kRead;
    any_finished_ |= reads_setup;
    std::erase_if(unseen_, [&](const FieldName& field) {
      if (field.kind() == FieldName::Kind::kSetup && !reads_setup) return false;
      return std::ranges::any_of(SeatsIn(AllSeats(match.header.seats())), [&](Seat seat) {
        return !fields.ValueOf(field, seat).value_or("").empty();
      });
    });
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
  std::vector<FieldName> unseen_;
  bool any_finished_ = false;
  Mutex scan_mutex_;  // For what a scan changes, while it runs on several threads.
  bool whole_ = false;
};

}  // namespace

std::unique_ptr<Pager<v1::QueryStatsResponse>> PageStats(Summariser& summariser,
                                                         v1::QueryStatsRequest request) {
  return std::make_unique<StatsPager>(summariser, std::move(request));
}

}  // namespace scoresheet
