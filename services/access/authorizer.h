#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/mutex.h"
#include "services/access/call_context.h"
#include "services/access/key_ring.h"
#include "services/access/token_cache.h"

namespace scoresheet {

// Authenticates and authorises each call of a server that has keys. Thread-safe.
class Authorizer {
 public:
  Authorizer(CallContext::Dependencies dependencies, std::string key_folder, RoleRates rates,
             TokenPolicy policy = {})
      : dependencies_(dependencies),
        ring_(std::move(key_folder), std::move(policy)),
        tokens_(ring_, std::move(rates)) {}

  KeyRing& ring() { return ring_; }

  // Fails unless the token is valid now. One that a large request has put past its rate fails too,
  // so that the next is not read only to be refused.
  absl::StatusOr<std::shared_ptr<VerifiedToken>> Authenticate(std::string_view token);

  // Fails unless the token is valid, and its role may call the method.
  absl::StatusOr<std::shared_ptr<CallContext>> Enter(std::string_view method,
                                                     std::string_view token);

  // Calls `end` once, with the reason, if the context outlasts its token. It must not block.
  void EndWithToken(const std::shared_ptr<CallContext>& context,
                    std::function<void(absl::Status)> end);

  // Ends those of them whose token is no longer valid. For a periodic task; it never fails.
  absl::Status EndExpiredCalls();

 private:
  struct OpenCall {
    std::weak_ptr<CallContext> context;
    std::function<void(absl::Status)> end;
  };

  const CallContext::Dependencies dependencies_;
  KeyRing ring_;
  TokenCache tokens_;

  Mutex mutex_;
  std::vector<OpenCall> open_calls_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace scoresheet
