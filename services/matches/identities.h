// Player ids and labels. They are bound to a match's header by salted hashes, never written into
// it, so deleting one and its salt breaks no proof.

#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "scoresheet/storage/v1/match.pb.h"

namespace scoresheet {

using Identities = storage::v1::Identities;

// The players and labels of `spec`, checked, ordered and freshly salted.
absl::StatusOr<Identities> ReadIdentities(const v1::MatchSpec& spec);

// What the header holds of them. Empty if there are none.
std::string HashIdentities(const Identities& identities);

// Leaves only its hash, and which seat or label it was unless `with_name`.
void EraseIdentity(storage::v1::Identity& identity, bool with_name);

inline bool IsErased(const storage::v1::Identity& identity) {
  return !identity.erased_hash().empty();
}

// Whether they name the same players and labels, whatever their salts. For one that is erased,
// anything or nothing may be offered: a retry must pass, and must not be a way to test a guess.
// A label that is stored as public must be offered as public.
bool SameIdentities(const Identities& offered, const Identities& stored);

// Whether they pass the filter's `player` and `labels`.
bool PassFilter(const Identities& identities, const v1::MatchFilter& filter);

// Fills in the match's `players`, `labels` and `public_labels`.
void ShowIdentities(const Identities& identities, bool private_labels, v1::Match& match);

}  // namespace scoresheet
