#include "services/base/roles.h"

#include <algorithm>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

struct RoleForms {
  Role role;
  std::string_view name;
  v1::Role proto;
};

constexpr std::array<RoleForms, 7> kRoleForms = {{
    {Role::kOwner, "owner", v1::ROLE_OWNER},
    {Role::kPlayer, "player", v1::ROLE_PLAYER},
    {Role::kSpectator, "spectator", v1::ROLE_SPECTATOR},
    {Role::kBackend, "backend", v1::ROLE_BACKEND},
    {Role::kAnalyst, "analyst", v1::ROLE_ANALYST},
    {Role::kSupport, "support", v1::ROLE_SUPPORT},
    {Role::kAdmin, "admin", v1::ROLE_ADMIN},
}};

const RoleForms& FormsOf(Role role) {
  return *std::ranges::find(kRoleForms, role, &RoleForms::role);
}

}  // namespace

std::string_view RoleName(Role role) { return FormsOf(role).name; }

std::optional<Role> ParseRole(std::string_view name) {
  const auto* const found = std::ranges::find(kTokenRoles, name, RoleName);
  return found == kTokenRoles.end() ? std::nullopt : std::optional(*found);
}

v1::Role ToProto(Role role) { return FormsOf(role).proto; }

absl::Status CheckCovers(const Caller& caller, std::string_view game) {
  if (caller.Covers(game)) return absl::OkStatus();
  return Refuse(v1::REASON_NOT_ALLOWED, "the token is not for the game {}", Quote(game));
}

absl::Status CheckCoversMatch(const Caller& caller, std::string_view match, std::string_view game) {
  if (caller.Covers(game)) return absl::OkStatus();
  return Refuse(v1::REASON_NOT_ALLOWED, "the token is not for the game of match {}", Quote(match));
}

}  // namespace scoresheet
