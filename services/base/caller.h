#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/viewer.h"
#include "services/base/requester.h"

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
  // Whether its token is good for matches of this game.
  bool Covers(std::string_view game) const {
    const auto covers = [game](const std::string& own) { return own == game || own == "*"; };
    return games.empty() || std::ranges::any_of(games, covers);
  }

  Role role = Role::kOwner;
  std::string subject;       // The studio's name for the holder. It may be a player's id.
  std::string match;         // The only match that the token is good for, if it names one.
  std::optional<Seat> seat;  // A player's.
  int64_t expires_ms = INT64_MAX;
  std::vector<std::string> games;  // The only games that a spectator may watch, if it names any.
  Requester requester;             // Of this call; the token does not give it.
};

}  // namespace scoresheet
