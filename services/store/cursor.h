// Cursors as text. Each carries its store's epoch, a random number, so that other stores refuse
// it, and the nonce of the last item read, so that a store which has lost that item refuses it too.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace scoresheet {

enum class CursorKind : char { kMatches = 'm', kFeed = 'f' };

// The last item read. Zeros are the start.
struct CursorPosition {
  uint64_t number = 0;   // A match's ordinal, or a feed group's number.
  uint32_t entries = 0;  // How many of that group's entries.
  uint32_t nonce = 0;    // The match's, or the group's. A group that was stored without one has 0.

  bool operator==(const CursorPosition&) const = default;
};

// For a commit. Never 0, and it fits a signed integer.
uint32_t RandomNonce();

// A header holds a random salt, so its hash serves.
uint32_t NonceOfMatch(std::string_view header);

// The error for a cursor whose position is gone, or now holds something else.
absl::Status CursorRewound();

std::string FormatCursor(CursorKind kind, uint64_t epoch, CursorPosition position);

absl::StatusOr<CursorPosition> ParseCursor(CursorKind kind, uint64_t epoch, std::string_view text);

}  // namespace scoresheet
