#include "services/admin/prune.h"

#include <spdlog/spdlog.h>

#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "services/admin/sweep.h"
#include "services/base/executor.h"
#include "services/base/future_status.h"
#include "services/base/metrics.h"
#include "services/log/receipts.h"
#include "services/matches/challenges/board.h"
#include "services/matches/dispute_counts.h"
#include "services/matches/index/search.h"
#include "services/matches/tombstones.h"
#include "services/matches/unreadable.h"
#include "services/telemetry/summaries/pruned.h"

namespace scoresheet {
namespace {

using google::protobuf::util::TimeUtil;

// A match to prune, as it was when it was selected.
struct PruneCandidate {
  StoredMatch stored;
  MatchRecord match;
  DisputeCounts dispute_counts;
  Bytes32 chain{};
  std::vector<Row> sums;  // What it adds to the statistics, which must outlive it.
};

// A tombstone must not vouch for a history that was tampered with, nor destroy the evidence.
absl::StatusOr<Bytes32> CheckedChain(const MatchRepository& repository, const MatchRecord& match) {
  ASSIGN_OR_RETURN(const Bytes32 stored, repository.ChainAfter(match, match.events));
  ASSIGN_OR_RETURN(const Bytes32 recomputed, RecomputeChain(repository, match, match.events));
  if (stored != recomputed) return Damaged("the chain of match {} is broken", Quote(match.id));
  return stored;
}

Transaction RemovalTransaction(const PruneCandidate& candidate, const KeyPair& key,
                               int64_t now_ms) {
  const MatchRecord& match = candidate.match;
  Transaction transaction{
      .match =
          MatchWrite{.id = match.id, .expected_events = match.events, .notice = Notice::kRemoved},
      .conditions = {candidate.dispute_counts.as_read},
      .writes = {MakeTombstone(key, match, candidate.chain, now_ms),
                 {Table::kIdentities, match.id},
                 PendingSweepRow(candidate.stored)}};
  transaction.writes.insert(transaction.writes.end(), candidate.sums.begin(), candidate.sums.end());
  return transaction;
}

class PrunePager : public Pager<v1::PruneResponse> {
 public:
  PrunePager(const PruneDependencies& dependencies, v1::PruneRequest request)
      : dependencies_(dependencies),
        repository_(dependencies.summariser.repository()),
        request_(std::move(request)) {}

  absl::StatusOr<Page<v1::PruneResponse>> NextPage() override {
    constexpr size_t kMatchesPerBatch = 512;
    if (cursor_.empty()) RETURN_IF_ERROR(Begin());
    ASSIGN_OR_RETURN(const std::vector<StoredMatch> batch,
                     FindMatches(repository_.store(), search_, cursor_, kMatchesPerBatch));
    totals_.clear_matches();
    ASSIGN_OR_RETURN(const std::vector<PruneCandidate> candidates, Select(batch));
    if (request_.dry_run()) {
      for (const PruneCandidate& candidate : candidates) Count(candidate.match);
    } else {
      RETURN_IF_ERROR(Remove(candidates));
      RETURN_IF_ERROR(SweepPruned(repository_));
      if (!totals_.matches().empty()) spdlog::info("pruned matches={}", totals_.matches_size());
    }
    totals_.set_done(batch.empty());
    if (request_.one_step() && !totals_.done()) totals_.set_next_cursor(cursor_);
    return Page<v1::PruneResponse>{totals_, totals_.done() || request_.one_step()};
  }

 private:
  absl::Status Begin() {
    constexpr int64_t kClockSlackSeconds = 60;
    if (!request_.has_before()) return Invalid("before: a time is required");
    const int64_t seconds = request_.before().seconds();
    if (seconds < 0 || seconds > dependencies_.summariser.now_ms() / 1000 + kClockSlackSeconds) {
      return Invalid("before: it must lie between 1970 and now");
    }
    // Stubs made from older protos send no empty text, but they do send the filter that held it.
    if (request_.has_filter() && request_.filter().ByteSizeLong() == 0) {
      return Invalid("filter: it is empty; for all, leave it out");
    }
    RETURN_IF_ERROR(repository_.CheckFilter(request_.filter()));
    before_ms_ = TimeUtil::TimestampToMilliseconds(request_.before());
    cursor_ = request_.cursor();
    search_ = request_.filter();
    if (!search_.has_until() || search_.until().seconds() > seconds) {
      *search_.mutable_until() = request_.before();
    }
    return absl::OkStatus();
  }

  // Looks at as many as there is time for, and moves the cursor past them.
  absl::StatusOr<std::vector<PruneCandidate>> Select(const std::vector<StoredMatch>& batch) {
    std::vector<absl::StatusOr<std::optional<PruneCandidate>>> found(batch.size());
    found.resize(
        ParallelForTimeSlice(batch.size(), [&](size_t i) { found[i] = Examine(batch[i]); }));
    std::vector<PruneCandidate> candidates;
    for (size_t i = 0; i < found.size(); ++i) {
      cursor_ = batch[i].cursor;
      const absl::Status& status = found[i].status();
      if (IsUnreadable(status)) {
        totals_.set_damaged(totals_.damaged() + 1);
        continue;
      }
      if (IsPruned(status)) continue;
      RETURN_IF_ERROR(status);
      std::optional<PruneCandidate>& candidate = *found[i];
      if (!candidate) continue;
      if (candidate->dispute_counts.under_dispute()) {
        totals_.set_disputed(totals_.disputed() + 1);
      } else {
        candidates.push_back(*std::move(candidate));
      }
    }
    return candidates;
  }

  // Empty unless the request chooses the match.
  absl::StatusOr<std::optional<PruneCandidate>> Examine(const StoredMatch& stored) const {
    ASSIGN_OR_RETURN(MatchRecord match, MatchRecord::Parse(stored));
    if (!match.finished() || match.header.created_at_ms() >= before_ms_) return std::nullopt;
    if (match.events > 0) {
      ASSIGN_OR_RETURN(const Event last, repository_.EventAt(match, match.events));
      // A timestamp in the future must not prevent pruning for ever.
      const bool plausible = last.at_ms <= dependencies_.summariser.now_ms() + limits::kClockSkewMs;
      if (plausible && last.at_ms >= before_ms_) return std::nullopt;
    }
    ASSIGN_OR_RETURN(DisputeCounts dispute_counts,
                     DisputeCounts::Read(repository_.store(), match.id));
    // The match may have been voided since it was listed.
    match.summary.set_voided(dispute_counts.voided());
    ASSIGN_OR_RETURN(const bool passes, repository_.Passes(match, request_.filter()));
    if (!passes) return std::nullopt;
    PruneCandidate candidate{stored, match, std::move(dispute_counts)};
    if (candidate.dispute_counts.under_dispute()) return candidate;
    // Its statistics must be saved first, and only a server that has its rules can compute them.
    const absl::StatusOr<Terms> terms = repository_.TermsOf(match);
    if (ReasonOf(terms.status()) == v1::REASON_UNKNOWN_GAME) return terms.status();
    ASSIGN_OR_RETURN(candidate.chain, CheckedChain(repository_, match));
    if (!request_.dry_run()) {
      ASSIGN_OR_RETURN(candidate.sums, summaries::PrunedMatchRows(repository_, match));
    }
    return candidate;
  }

  absl::Status Remove(const std::vector<PruneCandidate>& candidates) {
    if (candidates.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(CatchUpSummaries());
    // A concurrent verdict changes the dispute counts, and so makes the removal conflict.
    ASSIGN_OR_RETURN(const KeyPair key, dependencies_.signer.Current());
    std::vector<FutureStatus> results(candidates.size());
    for (size_t i = 0; i < candidates.size(); ++i) {
      StartRemoval(candidates[i], key, results[i]);
    }
    absl::Status failure;
    for (size_t i = 0; i < candidates.size(); ++i) {
      absl::Status status = results[i].Wait();
      if (IsConflict(status) && !candidates[i].match.header.challenge().empty()) {
        status = RemoveRunAgain(candidates[i], key);
      }
      if (status.ok()) {
        Count(candidates[i].match);
        pruned_.Increment();
      } else if (IsConflict(status)) {
        totals_.set_disputed(totals_.disputed() + 1);
      } else if (!IsPruned(status)) {
        failure.Update(status);
      }
    }
    RETURN_IF_ERROR(failure);
    return CatchUpSummaries();  // Merges the matches' own rows into the pruned sums.
  }

  void StartRemoval(const PruneCandidate& candidate, const KeyPair& key,
                    FutureStatus& result) const {
    Transaction transaction = RemovalTransaction(candidate, key, dependencies_.summariser.now_ms());
    if (!candidate.match.header.challenge().empty()) {
      const absl::Status read =
          RemoveFromBoard(repository_.store(), candidate.match.id, transaction);
      if (!read.ok()) return result.Setter()(read);
    }
    repository_.store().Commit(std::move(transaction), result.Setter());
  }

  // A run's removal also conflicts with any other change to its player's runs.
  absl::Status RemoveRunAgain(const PruneCandidate& run, const KeyPair& key) const {
    for (int attempts = 0; attempts < kMaxWriteAttempts; ++attempts) {
      FutureStatus result;
      StartRemoval(run, key, result);
      absl::Status status = result.Wait();
      if (!IsConflict(status)) return status;
      ASSIGN_OR_RETURN(const auto now, DisputeCounts::Read(repository_.store(), run.match.id));
      if (now.as_read.value != run.dispute_counts.as_read.value) return status;
    }
    return TooManyConflicts();
  }

  absl::Status CatchUpSummaries() const {
    for (bool caught_up = false; !caught_up;) {
      ASSIGN_OR_RETURN(caught_up, dependencies_.summariser.CatchUp());
    }
    return absl::OkStatus();
  }

  void Count(const MatchRecord& match) {
    totals_.add_matches(match.id);
    totals_.set_pruned(totals_.pruned() + 1);
    totals_.set_events(totals_.events() + match.events);
  }

  const PruneDependencies dependencies_;
  const MatchRepository repository_;
  const v1::PruneRequest request_;
  metrics::Counter& pruned_ = metrics::CounterOf("pruned_matches_total", "Matches pruned.");
  v1::MatchFilter search_;  // For the index, which may let more through.
  int64_t before_ms_ = 0;
  std::string cursor_;
  v1::PruneResponse totals_;
};

}  // namespace

std::unique_ptr<Pager<v1::PruneResponse>> PagePrune(const PruneDependencies& dependencies,
                                                    v1::PruneRequest request) {
  return std::make_unique<PrunePager>(dependencies, std::move(request));
}

}  // namespace scoresheet
