// Tokens are JWTs. docs/reference/access.md lists their claims.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "services/access/token_key.h"
#include "services/base/caller.h"

namespace scoresheet {

struct Claims {
  Caller caller;
  int64_t not_before_ms = 0;
  std::optional<uint32_t> rate;  // Calls a second, in place of its role's.
};

// Fails for claims that a server would refuse. The expiry is rounded down to a second.
absl::StatusOr<std::string> SignToken(const Claims& claims, const TokenKey& key);

// The claims, as JSON, if `key` signed the token.
std::optional<std::string> VerifyToken(const std::string& token, const TokenKey& key);

// Fails as BAD_TOKEN, naming the claim. It does not look at the clock.
absl::StatusOr<Claims> ParseClaims(const std::string& json);

}  // namespace scoresheet
