#include "services/matches/write/scheduler.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "engine/core/status.h"
#include "services/matches/write/idle.h"

namespace scoresheet {
namespace {

// Nobody can move while the service is down, so after a start players get this long to come back.
constexpr int64_t kMaxGraceMs = int64_t{10} * 60 * 1000;

// A scan starts this long before the last one ended, for rows that were still being committed.
// To start at the beginning each time would step over every deleted row until it is compacted.
constexpr int64_t kOverlapMs = 1000;

// How often scans do start at the beginning, for rows that came later still, or were left.
constexpr int64_t kRewindMs = 10'000;

constexpr size_t kRowsPerRead = 1024;
constexpr size_t kMostInFlight = 16 * kRowsPerRead;

absl::Status DraftDeadline(Draft& draft, const std::string& key) {
  const LiveMatch* match = draft.match();
  const Time deadline_ms = match != nullptr ? match->deadline_ms() : Time();
  if (!deadline_ms || DeadlineKey(*deadline_ms, draft.id()) != key) {
    // Another server came first, or an import has moved the match on.
    draft.Write({Table::kDeadlines, key});
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(draft.RedraftAsDueTimers());
  const auto& open = match->fold.swaps().open();
  if (!open || !open->LapsedBy(draft.Stamp())) return absl::OkStatus();
  v1::NewEvent lapse;
  lapse.set_seat(open->proposer);
  lapse.set_sender(v1::SENDER_SERVER);
  lapse.mutable_lapse()->set_proposal(open->number);
  return draft.AddLive(lapse).status();
}

}  // namespace

Scheduler::Scheduler(const MatchRepository& repository, Recorder& recorder, int64_t idle_ms,
                     int64_t now_ms)
    : repository_(repository),
      recorder_(recorder),
      idle_ms_(idle_ms),
      grace_until_ms_(now_ms + std::min(idle_ms, kMaxGraceMs)),
      activity_{kActivityPrefix} {}

Scheduler::~Scheduler() {
  MutexLock lock(mutex_);
  while (!in_flight_.empty()) lock.Wait(finished_);
}

absl::Status Scheduler::Run(int64_t now_ms) {
  MutexLock lock(mutex_);
  const int64_t pause_ms = failure_.ok() ? kRewindMs : kOverlapMs;
  if (!deadlines_.behind && !activity_.behind && std::abs(now_ms - rewound_ms_) >= pause_ms) {
    deadlines_.from = deadlines_.prefix;
    activity_.from = activity_.prefix;
    rewound_ms_ = now_ms;
    earlier_failure_ = std::exchange(failure_, absl::OkStatus());
  }
  absl::Status status = failure_.ok() ? earlier_failure_ : failure_;
  lock.Unlock();

  status.Update(Scan(deadlines_, now_ms, std::bind_front(&Scheduler::StartDeadline, this)));
  if (idle_ms_ == 0) return status;
  status.Update(WatchNewMatches(repository_.store()));
  if (now_ms < grace_until_ms_) return status;
  const int64_t cutoff_ms = now_ms - idle_ms_;
  status.Update(Scan(activity_, cutoff_ms + 1, [&](const std::string& key, std::string match) {
    StartIdleCheck(key, std::move(match), cutoff_ms);
  }));
  return status;
}

void Scheduler::Wait(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  MutexLock lock(mutex_);
  while (!in_flight_.empty() && lock.WaitUntil(finished_, deadline)) continue;
}

absl::Status Scheduler::Scan(Queue& queue, int64_t end_ms, Start start) {
  const std::string end = queue.prefix + DeadlineKey(end_ms);
  do {
    ASSIGN_OR_RETURN(const std::vector<Row> rows,
                     repository_.store().Scan(Table::kDeadlines, queue.from, end, kRowsPerRead));
    queue.behind = true;
    for (const Row& row : rows) {
      MutexLock lock(mutex_);
      if (in_flight_.size() == kMostInFlight) return absl::OkStatus();
      queue.from = row.key + '\0';
      if (!in_flight_.insert(row.key).second) continue;
      lock.Unlock();
      start(row.key, row.key.substr(std::min(end.size(), row.key.size())));
    }
    queue.behind = rows.size() == kRowsPerRead;
  } while (queue.behind && CheckCancelled().ok());
  queue.from = queue.prefix + DeadlineKey(end_ms - kOverlapMs);
  return absl::OkStatus();
}

void Scheduler::StartDeadline(const std::string& key, std::string match) {
  recorder_.Submit({std::move(match), [key](Draft& draft) { return DraftDeadline(draft, key); },
                    std::bind_front(&Scheduler::Finish, this, key)});
}

// Most matches are not idle, and are spared the fold that a write needs.
void Scheduler::StartIdleCheck(const std::string& key, std::string match, int64_t cutoff_ms) {
  const auto finish = std::bind_front(&Scheduler::Finish, this, key);
  const absl::StatusOr<MatchRecord> record = repository_.Find(match);
  if (!record.ok()) return finish(record.status());
  auto writes = MoveActivityRow(repository_, *record, key, cutoff_ms);
  if (!writes.ok()) return finish(writes.status());
  if (!writes->empty()) return repository_.store().Commit({.writes = *std::move(writes)}, finish);
  recorder_.Submit({std::move(match),
                    [=](Draft& draft) { return DraftAbandonment(draft, key, cutoff_ms); }, finish});
}

void Scheduler::Finish(const std::string& key, const absl::Status& status) {
  // In a rolling upgrade another server has the rules, and the row is left to it.
  const bool for_others = ReasonOf(status) == v1::REASON_UNKNOWN_GAME;
  if (!for_others && (absl::IsDataLoss(status) || absl::IsNotFound(status))) {
    // The match does not fold, and never will.
    if (!IsPruned(status)) spdlog::error("cannot keep a match's deadline: {}", MessageOf(status));
    return repository_.store().Commit({.writes = {{Table::kDeadlines, key}}},
                                      [this, key](const absl::Status&) { Finish(key, {}); });
  }
  const MutexLock lock(mutex_);
  if (!for_others && !absl::IsCancelled(status)) failure_.Update(status);
  in_flight_.erase(key);
  if (in_flight_.empty()) finished_.notify_all();
}

}  // namespace scoresheet
