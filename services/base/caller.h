#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/core/viewer.h"

namespace scoresheet {

enum class Role : uint8_t {
  kOwner,  // Anyone who reaches a server without keys, or opens the store. It may do everything.
  kPlayer,
  kSpectator,
  kBackend,
  kAnalyst,
  kSupport,
  kAdmin,
};

// Who makes a call, as its token says.
struct Caller {
  Role role = Role::kOwner;
  std::string subject;       // The studio's name for the holder. It may be a player's id.
  std::string match;         // The only match that the token is good for, if it names one.
  std::optional<Seat> seat;  // A player's.
  int64_t expires_ms = INT64_MAX;
};

}  // namespace scoresheet
