#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/limits.h"
#include "engine/core/lru_cache.h"
#include "engine/core/mutex.h"
#include "services/access/key_ring.h"
#include "services/access/rate_limit.h"
#include "services/access/token.h"

namespace scoresheet {

// A token whose signature has been checked. All the calls that bring it share one.
struct VerifiedToken {
  VerifiedToken(Claims claims, std::weak_ptr<const TokenKey> key, uint32_t rate)
      : claims(std::move(claims)), key(std::move(key)), limit(rate) {}

  // Fails outside the token's lifetime, and once its key has been withdrawn.
  absl::Status CheckValid(int64_t now_ms) const;

  const Claims claims;
  const std::weak_ptr<const TokenKey> key;
  RateLimit limit;
  std::atomic<uint32_t> open_calls = 0;  // In progress: mostly streams.
};

// Calls a second for each token of a role, where that differs from the default.
using RoleRates = std::map<Role, uint32_t>;

// Verifies tokens and caches the recent ones, so that a signature is not checked at every call.
// Thread-safe.
class TokenCache {
 public:
  TokenCache(const KeyRing& ring, RoleRates rates, size_t cache_bytes = 64 * limits::kMiB)
      : ring_(ring), rates_(std::move(rates)), cache_(cache_bytes) {}

  // Fails as BAD_TOKEN. The token that it returns may have expired.
  absl::StatusOr<std::shared_ptr<VerifiedToken>> Find(std::string_view token);

 private:
  struct Entry {
    std::string signature;
    std::shared_ptr<VerifiedToken> verified;
  };

  absl::StatusOr<std::shared_ptr<VerifiedToken>> Verify(std::string_view token) const;
  uint32_t RateOf(Role role) const;
  std::unique_ptr<Entry> Take(std::string_view signed_part) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Put(std::string_view signed_part, std::unique_ptr<Entry> entry)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const KeyRing& ring_;
  const RoleRates rates_;
  Mutex mutex_;
  // Keyed by the signed part. A holder can encode a signature in several ways, and must not get a
  // fresh rate limit with each.
  LruCache<Entry> cache_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace scoresheet
