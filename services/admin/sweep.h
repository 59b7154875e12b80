// Deletes what pruned matches leave behind: snapshots, reports, refused attempts and index entries.

#pragma once

#include "services/matches/repository.h"

namespace scoresheet {

// Written with a match's removal, so that its rows are deleted even after a crash.
Row PendingSweepRow(const StoredMatch& match);

// Sweeps the match of each such row, and then deletes the row. Any number of servers may call it.
absl::Status SweepPruned(const MatchRepository& repository);

}  // namespace scoresheet
