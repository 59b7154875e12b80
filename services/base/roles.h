#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "scoresheet/v1/role.pb.h"
#include "services/base/caller.h"

namespace scoresheet {

// The roles that a token can have. No token makes its holder the owner.
inline constexpr std::array kTokenRoles = {Role::kPlayer,  Role::kSpectator, Role::kBackend,
                                           Role::kAnalyst, Role::kSupport,   Role::kAdmin};

// The word in a token's `role` claim.
std::string_view RoleName(Role role);

// Empty unless it names one of kTokenRoles.
std::optional<Role> ParseRole(std::string_view name);

v1::Role ToProto(Role role);

// Whether it may see the secrets of a match in progress.
constexpr bool IsAuditor(Role role) {
  return role == Role::kOwner || role == Role::kBackend || role == Role::kSupport ||
         role == Role::kAdmin;
}

// Whether its reads go to the access log.
constexpr bool IsAccountable(Role role) { return role == Role::kSupport || role == Role::kAdmin; }

// Both fail as NOT_ALLOWED unless the caller's token is good for the game. The second does not name
// it, since that is something about the match.
absl::Status CheckCovers(const Caller& caller, std::string_view game);
absl::Status CheckCoversMatch(const Caller& caller, std::string_view match, std::string_view game);

}  // namespace scoresheet
