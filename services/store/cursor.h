// Cursors as text. Each carries its store's epoch, a random number, so that no other store takes
// it.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace scoresheet {

enum class CursorKind : char { kMatches = 'm', kFeed = 'f' };

// The last thing read. Zeros are the start.
struct CursorPlace {
  uint64_t number = 0;   // A match's ordinal, or a feed group's number.
  uint32_t entries = 0;  // How many of that group's entries.
};

std::string WriteCursor(CursorKind kind, uint64_t epoch, CursorPlace place);

absl::StatusOr<CursorPlace> ReadCursor(CursorKind kind, uint64_t epoch, std::string_view text);

}  // namespace scoresheet
