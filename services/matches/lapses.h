// Logs the lapse of proposals that nobody answered. Deadlines are rows in the store, written with
// the proposal, so a restart forgets none. The log stays right however late a lapse is written,
// because the fold refuses a late answer by its own time.

#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "services/matches/draft.h"
#include "services/matches/recorder.h"

namespace scoresheet {

// Notes the deadline of the draft's open proposal, if it has one. An import does not: its next
// upload may bring the answer.
void ScheduleLapse(Draft& draft);

// Logs the lapses that are due, and waits until they are on disk.
absl::Status LogLapses(const Archive& archive, Recorder& recorder, int64_t now_ms);

}  // namespace scoresheet
