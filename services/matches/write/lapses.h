// Logs the lapse of proposals that nobody answered. Deadlines are rows in the store, written with
// the proposal, so a restart forgets none. The log stays right however late a lapse is written,
// because the fold refuses a late answer by its own time.

#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "services/matches/write/deadline_scan.h"
#include "services/matches/write/draft.h"
#include "services/matches/write/recorder.h"

namespace scoresheet {

// Notes the deadline of the draft's open proposal, if it has one. An import does not: its next
// upload may bring the answer.
void ScheduleLapse(Draft& draft);

// For one thread. Several servers may each run one: the store lets only one lapse through.
class LapseWatch {
 public:
  LapseWatch(Store& store, Recorder& recorder) : store_(store), recorder_(recorder) {}

  // Logs a bounded share of the lapses that are due, and waits until they are on disk.
  absl::Status Run(int64_t now_ms);

 private:
  Store& store_;
  Recorder& recorder_;
  DeadlineScan scan_{""};
};

}  // namespace scoresheet
