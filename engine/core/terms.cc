#include "engine/core/terms.h"

#include <algorithm>

#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/profile.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

absl::StatusOr<uint32_t> ReadSeats(const RulesetInfo& info, const v1::MatchSpec& spec) {
  const auto players = static_cast<uint32_t>(spec.players_size());
  const uint32_t seats = spec.seats() != 0 ? spec.seats() : std::max(info.min_seats, players);
  RETURN_IF_ERROR(CheckLimit("a match", seats, limits::kSeats, "seats"));
  if (seats < info.min_seats || seats > info.max_seats) {
    const std::string range = info.min_seats == info.max_seats
                                  ? std::to_string(info.min_seats)
                                  : fmt::format("{} to {}", info.min_seats, info.max_seats);
    return Invalid("{} is played by {}, not {}", info.name, range, seats);
  }
  if (players > seats) return Invalid("players: {} do not fit {} seats", players, seats);
  return seats;
}

absl::StatusOr<Bytes32> ReadSeed(const v1::MatchSpec& spec, const Bytes32& drawn_seed) {
  if (spec.has_seed() && spec.seed().empty()) {
    return Invalid("seed: it is empty, so anyone could guess it; leave it out for a random one");
  }
  if (spec.has_seed()) return Sha256({spec.seed()});
  if (!spec.has_raw_seed()) return drawn_seed;
  if (const auto seed = ToBytes32(spec.raw_seed())) return *seed;
  return Invalid("raw_seed: expected 32 bytes, found {}", spec.raw_seed().size());
}

}  // namespace

absl::StatusOr<Terms> ReadTerms(const Ruleset& ruleset, const v1::MatchSpec& spec,
                                const Bytes32& drawn_seed) {
  Terms terms{.ruleset = &ruleset, .swaps = spec.swaps(), .solo = spec.solo()};
  ASSIGN_OR_RETURN(terms.seats, ReadSeats(ruleset.info(), spec));
  ASSIGN_OR_RETURN(terms.seed, ReadSeed(spec, drawn_seed));

  if (!v1::SwapPolicy_IsValid(terms.swaps)) return Invalid("swaps: unknown value");
  if (terms.swaps == v1::SWAP_POLICY_UNSPECIFIED) {
    // A lone player who could swap could rewrite the rules and still verify.
    terms.swaps = terms.seats == 1 ? v1::SWAP_POLICY_REFEREE : v1::SWAP_POLICY_SEATS;
  }

  ASSIGN_OR_RETURN(const MessagePtr setup,
                   ReadPayload(spec.setup(), *ruleset.info().setup, "setup", limits::kSetupBytes));
  ASSIGN_OR_RETURN(const MessagePtr profile, WholeProfile(ruleset, spec.profile()));
  RETURN_IF_ERROR(CheckProfile(ruleset, *profile, *setup));
  terms.setup = CanonicalBytes(*setup);
  terms.profile = CanonicalBytes(*profile);
  return terms;
}

}  // namespace scoresheet
