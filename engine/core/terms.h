#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/event.h"
#include "engine/core/hash.h"
#include "engine/core/message.h"
#include "engine/core/ruleset.h"
#include "scoresheet/v1/match.pb.h"

namespace scoresheet {

// A fork's clock stands still after the events that it copies, until it is made.
struct Resumption {
  uint32_t after = 0;
  int64_t at_ms = 0;

  bool operator==(const Resumption&) const = default;
};

// The terms on which a match is played: all that its states depend on, besides its events.
struct Terms {
  const Ruleset* ruleset = nullptr;
  uint32_t seats = 0;
  std::string setup;    // Canonical bytes.
  std::string profile;  // Canonical bytes of the whole starting profile.
  Bytes32 seed{};
  v1::SwapPolicy swaps = v1::SWAP_POLICY_NOBODY;
  bool solo = false;
  Time start_ms;  // When the clock began. Unset, with the first event that has a time.
  std::vector<Resumption> resumptions;

  bool operator==(const Terms&) const = default;
};

// Checks `spec` and fills in its defaults. `drawn_seed` serves if it brings no seed.
absl::StatusOr<Terms> ReadTerms(const Ruleset& ruleset, const v1::MatchSpec& spec,
                                const Bytes32& drawn_seed);

}  // namespace scoresheet
