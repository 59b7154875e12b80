// Deletes what pruned matches leave behind: snapshots, reports, refused attempts and index entries.

#pragma once

#include "services/matches/repository.h"

namespace scoresheet {

// Written with a match's removal, so that a crash cannot make its rows be forgotten.
Row PendingSweepRow(const StoredMatch& match);

// Acts on every such note, and then deletes it. Any number of servers may call it.
absl::Status SweepPruned(const MatchRepository& repository);

}  // namespace scoresheet
