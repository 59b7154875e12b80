#include "services/matches/write/lapses.h"

#include <spdlog/spdlog.h>

#include "engine/core/status.h"
#include "services/base/future_status.h"

namespace scoresheet {
namespace {

constexpr size_t kDeadlineDigits = 16;

// Sorts by time. The match's id follows it in the key.
std::string DeadlinePrefix(int64_t deadline_ms) {
  return fmt::format("{:0{}x}", std::max<int64_t>(deadline_ms, 0), kDeadlineDigits);
}

// A row outlives a proposal that was answered or superseded, and is then only deleted.
absl::Status DraftLapse(Draft& draft, const std::string& key) {
  draft.Write({Table::kDeadlines, key, std::nullopt});
  if (draft.match() == nullptr) return absl::OkStatus();
  const auto& open = draft.match()->fold.swaps().open();
  if (!open || !open->LapsedBy(draft.Stamp())) return absl::OkStatus();
  v1::NewEvent lapse;
  lapse.set_seat(open->proposer);
  lapse.set_sender(v1::SENDER_SERVER);
  lapse.mutable_lapse()->set_proposal(open->number);
  return draft.Add(lapse, draft.Stamp()).status();
}

}  // namespace

void ScheduleLapse(Draft& draft) {
  const auto& open = draft.match()->fold.swaps().open();
  if (!open || !open->deadline_ms()) return;
  draft.Write({Table::kDeadlines, DeadlinePrefix(*open->deadline_ms()) + draft.id(), ""});
}

absl::Status LapseWatch::Run(int64_t now_ms) {
  ASSIGN_OR_RETURN(const std::vector<Row> due, scan_.Next(store_, DeadlinePrefix(now_ms), now_ms));
  std::vector<FutureStatus> results(due.size());
  for (size_t i = 0; i < due.size(); ++i) {
    const std::string& key = due[i].key;
    recorder_.Submit({key.substr(std::min(kDeadlineDigits, key.size())),
                      [&key](Draft& draft) { return DraftLapse(draft, key); },
                      results[i].Setter()});
  }

  absl::Status first_failure;
  for (size_t i = 0; i < due.size(); ++i) {
    absl::Status status = results[i].Wait();
    if (scan_.LeaveToOthers(due[i].key, status)) continue;
    if (absl::IsDataLoss(status) || absl::IsNotFound(status)) {
      // The match does not fold. Trying again would only hold up the deadlines behind it.
      if (!IsPruned(status)) spdlog::error("cannot log a lapse: {}", MessageOf(status));
      status = store_.CommitAndWait({.writes = {{Table::kDeadlines, due[i].key, {}}}});
    }
    first_failure.Update(status);
  }
  return first_failure;
}

}  // namespace scoresheet
