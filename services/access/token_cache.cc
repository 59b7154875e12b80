#include "services/access/token_cache.h"

#include <openssl/crypto.h>

#include <utility>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

constexpr size_t kEntryOverheadBytes = 400;  // What an entry takes besides its text.
constexpr int64_t kClockSkewMs = 60'000;     // How far the signer's clock may run ahead of ours.

bool SameSecret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace

absl::Status VerifiedToken::CheckValid(int64_t now_ms) const {
  if (key.expired()) return Refuse(v1::REASON_BAD_TOKEN, "the token's key has been withdrawn");
  if (now_ms >= claims.caller.expires_ms) {
    return Refuse(v1::REASON_TOKEN_EXPIRED, "the token has expired");
  }
  if (now_ms + kClockSkewMs < claims.not_before_ms) {
    return Refuse(v1::REASON_BAD_TOKEN, "the token is not valid yet: see its `nbf`");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<VerifiedToken>> TokenCache::Find(std::string_view token) {
  const std::string_view signed_part = token.substr(0, token.rfind('.'));
  const std::string_view signature = token.substr(signed_part.size());
  MutexLock lock(mutex_);
  if (std::unique_ptr<Entry> entry = Take(signed_part)) {
    const bool same = SameSecret(entry->signature, signature);
    std::shared_ptr<VerifiedToken> verified = entry->verified;
    Put(signed_part, std::move(entry));
    if (same) return verified;
  }
  lock.Unlock();
  ASSIGN_OR_RETURN(std::shared_ptr<VerifiedToken> verified, Verify(token));
  lock.Lock();
  if (const std::unique_ptr<Entry> entry = Take(signed_part)) verified = entry->verified;
  Put(signed_part, std::make_unique<Entry>(Entry{std::string(signature), verified}));
  return verified;
}

std::unique_ptr<TokenCache::Entry> TokenCache::Take(std::string_view signed_part) {
  std::unique_ptr<Entry> entry = cache_.Take(signed_part);
  if (entry != nullptr && entry->verified->key.expired()) entry.reset();
  return entry;
}

void TokenCache::Put(std::string_view signed_part, std::unique_ptr<Entry> entry) {
  const size_t bytes = 2 * signed_part.size() + entry->signature.size() + kEntryOverheadBytes;
  cache_.Put(signed_part, std::move(entry), bytes);
}

absl::StatusOr<std::shared_ptr<VerifiedToken>> TokenCache::Verify(std::string_view token) const {
  ASSIGN_OR_RETURN(SignedClaims found, VerifyToken(token, ring_));
  const uint32_t rate = found.claims.rate.value_or(RateOf(found.claims.caller.role));
  return std::make_shared<VerifiedToken>(std::move(found.claims), found.key, rate);
}

uint32_t TokenCache::RateOf(Role role) const {
  if (const auto set = rates_.find(role); set != rates_.end()) return set->second;
  if (role == Role::kPlayer || role == Role::kSpectator) return 50;
  return role == Role::kAnalyst || role == Role::kSupport ? 5'000 : 500'000;
}

}  // namespace scoresheet
