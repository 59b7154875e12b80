// Checks a case file, with no server and no store.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/event.h"
#include "engine/core/registry.h"
#include "scoresheet/v1/log_service.pb.h"
#include "scoresheet/v1/match.pb.h"
#include "services/signing/ed25519.h"

namespace scoresheet {

// A profile that was approved, and followed `turn`.
struct ProvenSwap {
  uint32_t turn = 0;
  Event proposal;
  std::vector<v1::FieldChange> changes;  // From the profile before. None if the game dropped it.
};

// What a case file that passed has shown. A replay holds under any terms, so they are part of it.
struct ProvenCase {
  v1::Match match;  // Without its setup and profile.
  PublicKey signer{};
  int64_t exported_at_ms = 0;
  bool log_only = false;                         // No rules judged its play.
  std::string setup;                             // As JSON, without zero values.
  std::vector<v1::FieldChange> profile_changes;  // From the game's default to the starting profile.
  std::vector<ProvenSwap> swaps;
  std::vector<Event> leaves;
  uint32_t timers_fired = 0;
  uint32_t timers_dropped = 0;
  std::optional<Event> ending;  // The event that ended it, unless the rules did.
};

// Checks the seal against the `trusted` keys before it reads anything else; then the header, the
// commitment and the chain; and folds the match again, by `games` or by the file's own script. A
// player's `receipt`, if given, must pin the same history. A fault is DAMAGED, with its reason.
// UNKNOWN_GAME means that this program is too old to judge.
absl::StatusOr<ProvenCase> CheckCase(std::string_view file, std::span<const PublicKey> trusted,
                                     const Registry& games,
                                     const std::optional<v1::SignedReceipt>& receipt = {});

}  // namespace scoresheet
