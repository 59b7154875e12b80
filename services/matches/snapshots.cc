#include "services/matches/snapshots.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "services/matches/tombstones.h"

namespace scoresheet {

std::string SnapshotKey(std::string_view match, uint32_t turn) {
  return fmt::format("{}/{:06x}", match, turn);
}

uint32_t LastSnapshotTurn(const MatchRecord& match, uint32_t turn) {
  const bool counts_work = match.header.sandbox() != 0;
  return turn - turn % (counts_work ? kMinTurnsPerSnapshot : kTurnsPerSnapshot);
}

uint32_t PreviousSnapshotTurn(uint32_t turn) {
  return turn - std::min(1U << std::countr_zero(turn), kTurnsPerSnapshot);
}

bool SnapshotSchedule::IsDue(const Fold& fold, const Event& event) {
  constexpr uint64_t kWorkPerSnapshot = 500'000;  // A few milliseconds.
  if (!IsTurn(event.kind)) return false;
  const uint64_t work = fold.game().Work();
  uint64_t since = 0;
  for (size_t i = 0; i < work_at_.size() && event.turn % (kMinTurnsPerSnapshot << i) == 0; ++i) {
    since = work - std::min(work, work_at_[i]);  // A fold that is restored counts afresh.
    work_at_[i] = work;
  }
  return event.turn % kTurnsPerSnapshot == 0 || since >= kWorkPerSnapshot;
}

void BackfillSnapshot(Store& store, std::string_view match, std::string key, std::string value) {
  // One that is there but wrong stays, for verification to report.
  Transaction transaction{.conditions = {NotPruned(match), {Table::kSnapshots, key}}};
  transaction.writes.push_back({Table::kSnapshots, std::move(key), std::move(value)});
  store.Commit(std::move(transaction), [](const absl::Status&) {});
}

}  // namespace scoresheet
