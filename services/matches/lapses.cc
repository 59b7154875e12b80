#include "services/matches/lapses.h"

#include <spdlog/spdlog.h>

#include <future>

#include "engine/core/status.h"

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

absl::Status LogLapses(const Archive& archive, Recorder& recorder, int64_t now_ms) {
  constexpr size_t kAtOnce = 1024;
  ASSIGN_OR_RETURN(const std::vector<Row> due,
                   archive.store().Scan(Table::kDeadlines, "", DeadlinePrefix(now_ms), kAtOnce));
  std::vector<std::future<absl::Status>> results;
  for (const Row& row : due) {
    const auto promise = std::make_shared<std::promise<absl::Status>>();
    results.push_back(promise->get_future());
    recorder.Submit(
        row.key.substr(std::min(kDeadlineDigits, row.key.size())),
        [key = row.key](Draft& draft) { return DraftLapse(draft, key); },
        [promise](const absl::Status& status) { promise->set_value(status); });
  }

  absl::Status first_failure;
  for (size_t i = 0; i < due.size(); ++i) {
    absl::Status status = results[i].get();
    if (absl::IsDataLoss(status) || absl::IsNotFound(status)) {
      // The match does not fold. Trying again would only hold up the deadlines behind it.
      if (!IsPruned(status)) spdlog::error("cannot log a lapse: {}", MessageOf(status));
      status = archive.store().CommitAndWait({.writes = {{Table::kDeadlines, due[i].key, {}}}});
    }
    first_failure.Update(status);
  }
  return first_failure;
}

}  // namespace scoresheet
