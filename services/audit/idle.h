// Ends live matches in which nothing has happened for a set time.
//
// It adds nothing to an append. The monitor follows the list of matches, and gives each open one a
// row keyed by when it was last seen to be active. When a row is as old as the idle time, the match
// is checked: it is ended, or its row moves up to its last event. The rows hold no deadline, so a
// new idle time applies to old matches too.

#pragma once

#include <cstdint>
#include <string>

#include "services/matches/write/deadline_scan.h"
#include "services/matches/write/recorder.h"

namespace scoresheet {

// For one thread. Several servers may each run one: the store lets only one ending through.
class IdleMonitor {
 public:
  IdleMonitor(const MatchRepository& repository, Recorder& recorder, int64_t idle_ms,
              int64_t now_ms);

  // Does a bounded part of the work that is due, and waits until that is on disk.
  absl::Status Run(int64_t now_ms);

 private:
  absl::Status WatchNewMatches();
  absl::Status EndIdleMatches(int64_t now_ms);

  // Whether the match must be ended. If not, `cleanup` moves or deletes its row.
  absl::StatusOr<bool> IsIdle(const std::string& key, int64_t cutoff_ms,
                              Transaction& cleanup) const;

  MatchRepository repository_;
  Recorder& recorder_;
  int64_t idle_ms_;
  int64_t grace_until_ms_;
  DeadlineScan scan_;
};

}  // namespace scoresheet
