// Deletes what pruned matches leave behind: snapshots, reports, refused attempts and index entries.

#pragma once

#include <cstdint>

#include "services/matches/repository.h"

namespace scoresheet {

// Written with a match's removal, so that a crash cannot make its rows be forgotten.
Row SweepNote(const StoredMatch& match);

// Acts on every such note, and then deletes it. Any number of servers may call it.
absl::Status SweepPruned(const MatchRepository& repository);

// A chore that finishes what a crash cut short, on this server or another: at its first tick, and
// then once a minute.
class CrashSweep {
 public:
  explicit CrashSweep(const MatchRepository& repository) : repository_(repository) {}

  absl::Status Tick(int64_t now_ms);

 private:
  const MatchRepository repository_;
  int64_t due_ms_ = 0;
};

}  // namespace scoresheet
