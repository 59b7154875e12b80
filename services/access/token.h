// Tokens are JWTs. docs/reference/access.md lists their claims.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "services/access/key_ring.h"
#include "services/base/caller.h"

namespace scoresheet {

struct Claims {
  Caller caller;
  int64_t not_before_ms = 0;
  std::optional<uint32_t> rate;  // Calls a second, in place of its role's.
};

// Fails for claims that a server would refuse. The expiry is rounded down to a second.
absl::StatusOr<std::string> SignToken(const Claims& claims, const TokenKey& key,
                                      const std::string& audience = kDefaultAudience);

struct SignedClaims {
  Claims claims;
  std::shared_ptr<const TokenKey> key;
};

// Fails as BAD_TOKEN, with the cause. It does not look at the clock. No message quotes the token,
// so none can carry it into a log.
absl::StatusOr<SignedClaims> VerifyToken(std::string_view token, const KeyRing& ring);

}  // namespace scoresheet
