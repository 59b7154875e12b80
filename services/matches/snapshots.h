// Where in a match its stored snapshots lie. Each is taken right after a turn.
//
// Every 256th turn has one. Between those, a turn that is a multiple of 16, 32, 64 or 128 has one
// if that many turns before it were costly to fold. So a reader finds a near one in a few lookups,
// by clearing the low bits of its turn one at a time, and each that is missing stands for little
// work.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/core/fold.h"
#include "services/matches/repository.h"

namespace scoresheet {

inline constexpr uint32_t kTurnsPerSnapshot = 256;
inline constexpr uint32_t kMinTurnsPerSnapshot = 16;

std::string SnapshotKey(std::string_view match, uint32_t turn);

// The last turn up to `turn` that may have a snapshot, or 0.
uint32_t LastSnapshotTurn(const MatchRecord& match, uint32_t turn);

// Where to look next, if that has none.
uint32_t PreviousSnapshotTurn(uint32_t turn);

inline bool MayHaveSnapshot(const MatchRecord& match, const Event& event) {
  return IsTurn(event.kind) && LastSnapshotTurn(match, event.turn) == event.turn;
}

// Follows one fold, and is asked after each of its events.
class SnapshotSchedule {
 public:
  bool IsDue(const Fold& fold, const Event& event);

 private:
  std::array<uint64_t, 4> work_at_{};  // The last turn that was a multiple of 16, 32, 64 and 128.
};

// Stores a row of Table::kSnapshots that a read found missing, and does not wait. If that fails,
// a later read will.
void BackfillSnapshot(Store& store, std::string_view match, std::string key, std::string value);

}  // namespace scoresheet
