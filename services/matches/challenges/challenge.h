// How challenges are stored. docs/internals/tables.md describes the rows.

#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "scoresheet/v1/challenge_service.pb.h"
#include "scoresheet/v1/match.pb.h"
#include "services/store/store.h"

namespace scoresheet {

// The public label by which a challenge's runs can be found.
inline constexpr char kChallengeLabel[] = "challenge";

struct StoredChallenge {
  // Fails as UNKNOWN_NAME if there is none.
  static absl::StatusOr<StoredChallenge> Read(const Store& store, std::string_view id);
  static absl::StatusOr<StoredChallenge> Parse(Row row);

  int64_t opens_ms() const;
  int64_t closes_ms() const;  // INT64_MAX if no time is set.
  v1::ChallengeState StateAt(int64_t now_ms) const;

  // What all of its runs share: a spec without a version or a player.
  v1::MatchSpec Spec() const;

  // Each writes `terms`, on condition that the stored ones are as they were read. The first also
  // marks it as open, and its seed as in play; the second takes those marks away.
  Transaction DraftOpen() const;
  Transaction DraftClose(int64_t now_ms);

  v1::Challenge terms;
  Row as_read;
};

Row ChallengeRow(std::string_view id);

// The row that a challenge has from its creation until it is closed. It is a precondition of each
// upload, so none is stored once the others' runs can be seen.
Row OpenChallengeRow(std::string_view id);

// Closes the challenges whose time has come.
absl::Status CloseDueChallenges(Store& store, int64_t now_ms);

}  // namespace scoresheet
