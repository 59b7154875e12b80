// A challenge's leaderboard. It changes in the transaction that stores, voids, erases or prunes a
// run, so it never lags. docs/internals/tables.md describes the rows.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/hash.h"
#include "scoresheet/v1/challenge_service.pb.h"
#include "services/matches/people/erasure.h"
#include "services/store/store.h"

namespace scoresheet {

// An upload's place in time: milliseconds since 1970, and below them a count within the
// millisecond.
inline constexpr int kUploadOrderBits = 16;

struct NewRun {
  std::string match;
  std::string player;
  std::optional<double> score;  // Without one, it uses a try and takes no place.
  uint64_t order = 0;
  Bytes32 actions{};  // A hash of its seed and actions.
};

// Fails if the player has no try left, or if a voided run had the same seed and actions.
absl::Status AddToBoard(const Store& store, const v1::Challenge& challenge, const NewRun& run,
                        Transaction& transaction);

// The player's next best run takes its place, and its try stays used. It adds nothing for a match
// that is on no board.
absl::Status RemoveFromBoard(const Store& store, std::string_view match, Transaction& transaction);

// The same for a run that is voided. The player's other runs with its seed and actions go with it,
// and no more are taken from anybody.
absl::Status VoidOnBoard(const Store& store, std::string_view match, Transaction& transaction);

absl::StatusOr<uint32_t> TriesUsed(const Store& store, std::string_view challenge,
                                   std::string_view player);

// Fills in `places` and `players`.
absl::Status ReadBoard(const Store& store, const v1::GetLeaderboardRequest& request,
                       bool with_same_as, v1::GetLeaderboardResponse& response);

absl::StatusOr<uint64_t> EraseFromBoards(Store& store, const Erasure& erasure);

}  // namespace scoresheet
