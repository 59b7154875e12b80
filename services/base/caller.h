#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/status.h"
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

  // The challenge that a request is about, given the one that it names, if any.
  absl::StatusOr<std::string> ChallengeFor(const std::string& named) const {
    if (challenge.empty()) return named;
    if (named.empty() || named == challenge) return challenge;
    return Refuse(v1::REASON_NOT_ALLOWED, "the token is good only for challenge {}",
                  Quote(challenge));
  }

  // Whether there are games that its token is not good for.
  bool confined_to_games() const { return !Covers("*"); }

  Role role = Role::kOwner;
  std::string subject;       // The studio's name for the holder. It may be a player's id.
  std::string match;         // The only match that the token is good for, if it names one.
  std::optional<Seat> seat;  // A player's.
  int64_t expires_ms = INT64_MAX;
  std::vector<std::string> games;  // The only games that the token is good for, if it names any.
  std::string challenge;           // A player's, in place of `match` and `seat`.
  bool read_only = false;
  Requester requester;  // Of this call; the token does not give it.
};

}  // namespace scoresheet
