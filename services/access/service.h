#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "scoresheet/v1/access_service.pb.h"
#include "services/access/key_ring.h"
#include "services/base/caller.h"
#include "services/matches/repository.h"

namespace scoresheet {

// Answers AccessService.
class AccessService {
 public:
  // `ring` is null on a server without keys.
  AccessService(const MatchRepository& repository, const KeyRing* ring,
                std::function<int64_t()> now_ms)
      : repository_(repository), ring_(ring), now_ms_(std::move(now_ms)) {}

  absl::StatusOr<v1::GetCallerResponse> GetCaller(const Caller& caller,
                                                  const v1::GetCallerRequest& request) const;
  absl::StatusOr<v1::IssueTokenResponse> IssueToken(const Caller& caller,
                                                    const v1::IssueTokenRequest& request) const;

 private:
  // The shared secret whose file name sorts last. Null if there is none.
  std::shared_ptr<const TokenKey> SigningSecret() const;

  const MatchRepository repository_;
  const KeyRing* const ring_;
  const std::function<int64_t()> now_ms_;
};

}  // namespace scoresheet
