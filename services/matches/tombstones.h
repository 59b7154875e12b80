// What is left of a pruned match: one signed row of Table::kTombstones, under its id.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "scoresheet/v1/tombstone.pb.h"
#include "services/matches/repository.h"
#include "services/signing/ed25519.h"

namespace scoresheet {

// The keys below this are not ids, but prune's own notes.
inline constexpr char kFirstTombstoneKey[] = "-";

// `chain` is the value after the match's last event.
Row MakeTombstone(const KeyPair& key, const MatchRecord& match, const Bytes32& chain,
                  int64_t now_ms);

// Of a match that was pruned. It is DAMAGED unless one of the store's keys signed it.
absl::StatusOr<v1::Tombstone> ReadTombstone(const Store& store, std::string_view match);

// The condition for writing a row about a match without writing the match, which may just have
// gone.
inline Row NotPruned(std::string_view match) { return {Table::kTombstones, std::string(match)}; }

}  // namespace scoresheet
