#include "services/determinism/verify.h"

#include "engine/core/status.h"
#include "services/base/executor.h"
#include "services/determinism/check_match.h"
#include "services/matches/dispute_counts.h"
#include "services/matches/index/search.h"
#include "services/matches/tombstones.h"

namespace scoresheet {
namespace {

constexpr size_t kMatchesPerPage = 1024;

// Whether a match is voided follows from no event, so it is checked against the verdicts.
MatchCheckResult CheckMatchAndMark(const MatchRepository& repository, const StoredMatch& stored) {
  MatchCheckResult result = CheckMatch(repository, stored);
  if (result.failure) return result;
  if (const absl::Status mark = CheckVoidMark(repository, stored.id, result.voided); !mark.ok()) {
    v1::VerifyFailure& failure = result.failure.emplace();
    failure.set_match(stored.id);
    failure.set_turn(stored.turns);
    failure.set_last_turn(stored.turns);
    failure.set_reason(ToError(mark).message());
  }
  return result;
}

class VerifyPager : public Pager<v1::VerifyResponse> {
 public:
  VerifyPager(const MatchRepository& repository, v1::VerifyRequest request)
      : repository_(repository), request_(std::move(request)) {}

  absl::StatusOr<Page<v1::VerifyResponse>> NextPage() override {
    if (request_.all() != request_.matches().empty()) return Invalid("give either matches or all");
    RETURN_IF_ERROR(repository_.CheckFilter(request_.filter()));
    if (unchecked_.empty()) {
      ASSIGN_OR_RETURN(unchecked_, NextBatch());
    }

    totals_.clear_failures();
    bool done = unchecked_.empty();
    if (done && request_.all() && request_.filter().ByteSizeLong() == 0) {
      ASSIGN_OR_RETURN(const bool none_left, CheckNextTombstones());
      ASSIGN_OR_RETURN(const bool none_removed_left, FindMissingTombstones());
      done = none_left && none_removed_left;
    }

    std::vector<std::optional<MatchCheckResult>> results(unchecked_.size());
    const size_t checked = ParallelForTimeSlice(unchecked_.size(), [&](size_t i) {
      if (i == 0 && !ahead_) ahead_ = ReadBatch();  // Overlaps the next read with this batch.
      results[i] = Check(unchecked_[i]);
    });

    RETURN_IF_ERROR(CheckCancelled());  // A check that was cut short has not failed.
    size_t counted = 0;
    for (size_t bytes = 0; counted < checked && bytes < kPageBytes; ++counted) {
      const std::optional<MatchCheckResult>& result = results[counted];
      if (!result) continue;
      totals_.set_matches(totals_.matches() + 1);
      totals_.set_events(totals_.events() + result->events);
      totals_.set_swapped(totals_.swapped() + (result->swapped ? 1 : 0));
      totals_.set_voided(totals_.voided() + (result->voided ? 1 : 0));
      totals_.set_log_only(totals_.log_only() + (result->log_only ? 1 : 0));
      if (result->failure) bytes += (*totals_.add_failures() = *result->failure).ByteSizeLong();
    }
    unchecked_.erase(unchecked_.begin(), unchecked_.begin() + static_cast<ptrdiff_t>(counted));
    totals_.set_failed(totals_.failed() + totals_.failures_size());
    totals_.set_done(done);
    totals_.set_passed(totals_.done() && totals_.failed() == 0 && totals_.matches() > 0);
    return Page<v1::VerifyResponse>{totals_, totals_.done()};
  }

 private:
  using Batch = absl::StatusOr<std::vector<StoredMatch>>;

  Batch ReadBatch() { return request_.all() ? NextListed() : NextNamed(); }
  Batch NextBatch() { return ahead_ ? *std::exchange(ahead_, std::nullopt) : ReadBatch(); }

  // Empty if the match is not chosen, or has been pruned meanwhile.
  std::optional<MatchCheckResult> Check(const StoredMatch& stored) const {
    if (!PassesFilter(stored)) return std::nullopt;
    MatchCheckResult result = CheckMatchAndMark(repository_, stored);
    if (result.failure && IsPruned(repository_.store().GetMatch(stored.id).status()))
      return std::nullopt;
    return result;
  }

  // Returns whether there were none left.
  absl::StatusOr<bool> CheckNextTombstones() {
    const Store& store = repository_.store();
    ASSIGN_OR_RETURN(const std::vector<Row> rows,
                     store.Scan(Table::kTombstones, next_tombstone_, "", kMatchesPerPage));
    std::vector<absl::Status> results(rows.size());
    ParallelFor(rows.size(),
                [&](size_t i) { results[i] = ReadTombstone(store, rows[i].key).status(); });
    for (size_t i = 0; i < rows.size(); ++i) {
      next_tombstone_ = rows[i].key + '\0';
      if (results[i].ok()) continue;
      if (!absl::IsDataLoss(results[i])) return results[i];
      AddFailure(rows[i].key, MessageOf(results[i]));
    }
    totals_.set_tombstones(totals_.tombstones() + rows.size());
    return rows.size() < kMatchesPerPage;
  }

  // Returns whether there were no more removed matches to look at.
  absl::StatusOr<bool> FindMissingTombstones() {
    const Store& store = repository_.store();
    ASSIGN_OR_RETURN(const auto ids, store.ListRemoved(last_removed_, kMatchesPerPage));
    for (const std::string& id : ids) {
      ASSIGN_OR_RETURN(const auto tombstone, store.Get(Table::kTombstones, id));
      if (!tombstone) AddFailure(id, "the match is gone, and its tombstone is missing");
      last_removed_ = id;
    }
    return ids.empty();
  }

  void AddFailure(const std::string& match, std::string_view reason) {
    v1::VerifyFailure& failure = *totals_.add_failures();
    failure.set_match(match);
    failure.set_reason(std::string(reason));
  }

  Batch NextListed() {
    ASSIGN_OR_RETURN(auto batch,
                     FindMatches(repository_.store(), request_.filter(), cursor_, kMatchesPerPage));
    if (!batch.empty()) cursor_ = batch.back().cursor;
    return batch;
  }

  Batch NextNamed() {
    constexpr size_t kBatchBytes = 4 * limits::kMiB;  // As in the store's own listings.
    std::vector<StoredMatch> batch;
    size_t bytes = 0;
    while (named_ < request_.matches_size() && batch.size() < kMatchesPerPage &&
           bytes < kBatchBytes) {
      ASSIGN_OR_RETURN(batch.emplace_back(),
                       repository_.store().GetMatch(request_.matches(named_++)));
      bytes += batch.back().header.size();
    }
    return batch;
  }

  // A match too damaged to be filtered is checked, so that the damage is reported.
  bool PassesFilter(const StoredMatch& stored) const {
    if (!request_.all() || !request_.has_filter()) return true;
    const absl::StatusOr<MatchRecord> match = MatchRecord::Parse(stored);
    return !match.ok() || repository_.Passes(*match, request_.filter()).value_or(true);
  }

  MatchRepository repository_;
  v1::VerifyRequest request_;
  std::string cursor_;
  std::vector<StoredMatch> unchecked_;
  std::optional<Batch> ahead_;
  std::string next_tombstone_ = kFirstTombstoneKey;
  std::string last_removed_;
  int named_ = 0;
  v1::VerifyResponse totals_;
};

}  // namespace

std::unique_ptr<Pager<v1::VerifyResponse>> PageVerification(const MatchRepository& repository,
                                                            v1::VerifyRequest request) {
  return std::make_unique<VerifyPager>(repository, std::move(request));
}

}  // namespace scoresheet
