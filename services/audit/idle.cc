#include "services/audit/idle.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "engine/core/status.h"
#include "services/audit/end_match.h"
#include "services/base/future_status.h"

namespace scoresheet {
namespace {

// Nobody can move while the service is down, so after a start players get this long to come back.
constexpr int64_t kMaxGraceMs = int64_t{10} * 60 * 1000;

// The proposals' deadlines in the same table start with a hex digit, so they sort before these.
constexpr char kWatchedUpToKey[] = "i";
std::string ActiveAtKey(int64_t ms, std::string_view match = "") {
  return fmt::format("j{:016x}{}", std::max<int64_t>(ms, 0), match);
}
std::string MatchInKey(const std::string& key) {
  return key.substr(std::min(ActiveAtKey(0).size(), key.size()));
}

absl::StatusOr<int64_t> LastActiveMs(const MatchRepository& repository, const MatchRecord& match) {
  if (match.events == 0) return match.header.created_at_ms();
  ASSIGN_OR_RETURN(const Event last, repository.EventAt(match, match.events));
  return last.at_ms.value_or(match.header.created_at_ms());
}

// If a move has come since the match was inspected, the row stays for the next run.
absl::Status DraftAbandonment(Draft& draft, const std::string& key, int64_t cutoff_ms) {
  const LiveMatch* match = draft.match();
  if (match == nullptr || match->fold.finished()) return absl::OkStatus();
  if (match->fold.tally().last_at_ms().value_or(cutoff_ms) > cutoff_ms) return absl::OkStatus();
  draft.Write({Table::kDeadlines, key, std::nullopt});
  v1::Ending ending;
  ending.set_reason(v1::END_REASON_ABANDONED);
  return DraftServerEnding(draft, ending);
}

// Retrying a match that does not fold would only delay the others.
absl::Status SkipIfDamaged(const absl::Status& status, const std::string& key,
                           Transaction& cleanup) {
  if (!absl::IsDataLoss(status) && !absl::IsNotFound(status)) return status;
  if (!IsPruned(status)) {
    spdlog::error("cannot end idle match {}: {}", Quote(MatchInKey(key)), MessageOf(status));
  }
  cleanup.writes.push_back({Table::kDeadlines, key, std::nullopt});
  return absl::OkStatus();
}

}  // namespace

IdleMonitor::IdleMonitor(const MatchRepository& repository, Recorder& recorder, int64_t idle_ms,
                         int64_t now_ms)
    : repository_(repository),
      recorder_(recorder),
      idle_ms_(idle_ms),
      grace_until_ms_(now_ms + std::min(idle_ms, kMaxGraceMs)),
      scan_(ActiveAtKey(0)) {}

absl::Status IdleMonitor::Run(int64_t now_ms) {
  absl::Status status = WatchNewMatches();
  if (now_ms >= grace_until_ms_) status.Update(EndIdleMatches(now_ms));
  return status;
}

absl::Status IdleMonitor::WatchNewMatches() {
  constexpr size_t kMatchesPerRead = 2048;
  Store& store = repository_.store();
  ASSIGN_OR_RETURN(const auto cursor, store.Get(Table::kDeadlines, kWatchedUpToKey));
  auto matches = store.ListMatches(cursor.value_or(""), kMatchesPerRead);
  if (ReasonOf(matches.status()) == v1::REASON_INVALID_CURSOR) {
    matches = store.ListMatches("", kMatchesPerRead);  // The store was restored or migrated.
  }
  if (!matches.ok() || matches->empty()) return matches.status();

  Transaction transaction{.conditions = {{Table::kDeadlines, kWatchedUpToKey, cursor}},
                          .writes = {{Table::kDeadlines, kWatchedUpToKey, matches->back().cursor}}};
  for (const StoredMatch& stored : *matches) {
    const absl::StatusOr<MatchRecord> match = MatchRecord::Parse(stored);
    if (!match.ok() || match->finished() || match->header.origin() != v1::ORIGIN_LIVE) continue;
    transaction.writes.push_back(
        {Table::kDeadlines, ActiveAtKey(match->header.created_at_ms(), match->id), ""});
  }
  const absl::Status status = store.CommitAndWait(std::move(transaction));
  return IsConflict(status) ? absl::OkStatus() : status;  // Another server has done it.
}

absl::Status IdleMonitor::EndIdleMatches(int64_t now_ms) {
  const int64_t cutoff_ms = now_ms - idle_ms_;
  Store& store = repository_.store();
  ASSIGN_OR_RETURN(const std::vector<Row> due,
                   scan_.Next(store, ActiveAtKey(cutoff_ms + 1), now_ms));
  absl::Status first_failure;
  Transaction cleanup;
  std::vector<std::pair<std::string, FutureStatus>> endings;
  for (const Row& row : due) {
    const absl::StatusOr<bool> idle = IsIdle(row.key, cutoff_ms, cleanup);
    first_failure.Update(SkipIfDamaged(idle.status(), row.key, cleanup));
    if (!idle.value_or(false)) continue;
    recorder_.Submit(
        {MatchInKey(row.key),
         [&row, cutoff_ms](Draft& draft) { return DraftAbandonment(draft, row.key, cutoff_ms); },
         endings.emplace_back(row.key, FutureStatus()).second.Setter()});
  }
  for (auto& [key, stored] : endings) {
    const absl::Status status = stored.Wait();
    if (scan_.LeaveToOthers(key, status)) continue;
    first_failure.Update(SkipIfDamaged(status, key, cleanup));
  }
  if (!cleanup.writes.empty()) first_failure.Update(store.CommitAndWait(std::move(cleanup)));
  return first_failure;
}

absl::StatusOr<bool> IdleMonitor::IsIdle(const std::string& key, int64_t cutoff_ms,
                                         Transaction& cleanup) const {
  ASSIGN_OR_RETURN(const MatchRecord match, repository_.Find(MatchInKey(key)));
  if (!match.finished()) {
    ASSIGN_OR_RETURN(const int64_t active_ms, LastActiveMs(repository_, match));
    if (active_ms <= cutoff_ms) return true;
    cleanup.writes.push_back({Table::kDeadlines, ActiveAtKey(active_ms, match.id), ""});
  }
  cleanup.writes.push_back({Table::kDeadlines, key, std::nullopt});
  return false;
}

}  // namespace scoresheet
