#pragma once

#include <cstdint>
#include <optional>

#include "scoresheet/v1/determinism_service.pb.h"
#include "services/matches/repository.h"

namespace scoresheet {

struct MatchCheckResult {
  uint32_t events = 0;  // How many were compared.
  bool swapped = false;
  bool voided = false;
  bool log_only = false;
  std::optional<v1::VerifyFailure> failure;  // The first fault.
};

// Folds a match from its start, trusting no snapshot, and compares it with all that was recorded at
// play time: the header's hashes, each event's digest, each block's chain value, each snapshot, and
// the outcome. A digest pins a fault to its turn. What changes no state, such as an event's time,
// only the chain notices, and that pins it to a block.
MatchCheckResult CheckMatch(const MatchRepository& repository, const StoredMatch& stored);

}  // namespace scoresheet
