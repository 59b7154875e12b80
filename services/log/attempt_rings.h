// How refused attempts are stored. Each seat of a match, and each player's uploads, has a ring of
// its own, in which the newest attempt takes the place of the oldest. So a flood costs a fixed
// amount of space, and pushes out nobody else's attempts.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/viewer.h"
#include "scoresheet/v1/audit_service.pb.h"
#include "services/matches/people/erasure.h"
#include "services/store/store.h"

namespace scoresheet {

// The keys of rings.
std::string RingOfSeat(std::string_view match, std::optional<Seat> seat);
std::string RingOfUploads(PersonRef player);

// What the keys of all the rows about a match's seats start with.
std::array<std::string, 2> AttemptPrefixes(std::string_view match);

// Numbers the attempts, as the last of `count` new ones, and drafts the write that adds them.
absl::StatusOr<Transaction> DraftAttempts(const Store& store, const std::string& ring,
                                          std::span<v1::Attempt> attempts, uint64_t count);

absl::StatusOr<v1::ListAttemptsResponse> ReadAttempts(const Store& store,
                                                      const v1::ListAttemptsRequest& request);

// Deletes a player's uploads, and takes their id out of the text of every other attempt.
absl::StatusOr<uint64_t> EraseFromAttempts(Store& store, const Erasure& erasure);

}  // namespace scoresheet
