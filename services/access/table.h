// The one table that decides every call that brings a token. docs/reference/access.md has it for
// users.

#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "engine/core/message.h"
#include "services/base/caller.h"

namespace scoresheet {

// What a call is about. A token that names a match is confined to it, and the access log takes the
// calls that are about matches.
struct AccessScope {
  enum Kind : uint8_t {
    kNoMatch,      // Any token of the right role will do.
    kNamed,        // The matches at `path` in the request, or all if it names none.
    kManyMatches,  // Never for a confined token.
    kServer,       // Likewise, but it shows no match.
  };

  bool shows_matches() const { return kind == kNamed || kind == kManyMatches; }

  Kind kind;
  std::string_view path;
};

// How a call holds to a token's `games`. Wherever it is allowed at all, each game that its request
// names must be one of them.
enum class GameScope : uint8_t {
  kNever,      // It is not for such a token.
  kNamed,      // The request must name games or matches, and those matches' games are checked too.
  kFiltered,   // It may name none, since other games are taken out of the reply.
  kByHandler,  // Its handler has the game at hand, where a look-up would slow play or race a write.
};

struct AccessRule {
  // Whether some request of this method could be allowed.
  bool Admits(const Caller& caller) const;

  // Refuses a request as NOT_ALLOWED, or narrows it to what the caller may see.
  absl::Status Apply(const Caller& caller, int64_t now_ms, Message& request) const;

  // Why the caller's role, match, games or `read_only` keeps it out.
  absl::Status Refusal(const Caller& caller) const;

  std::string_view method;
  uint32_t roles;  // A bit for each Role, and one if a read-only token may call it.
  AccessScope scope;
  GameScope games = GameScope::kNever;
  absl::Status (*check)(const Caller&, int64_t now_ms, Message& request) = nullptr;
};

std::span<const AccessRule> AccessTable();

// Null if the table lacks the method, which no token may then call.
const AccessRule* FindAccessRule(std::string_view method);

}  // namespace scoresheet
