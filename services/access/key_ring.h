#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "engine/core/mutex.h"
#include "services/access/token_key.h"
#include "services/access/token_policy.h"

namespace scoresheet {

// The keys that a server trusts: the files of one folder. Thread-safe.
class KeyRing {
 public:
  // A key is the same object for as long as it stays in the folder, so a weak_ptr to it tells
  // whether it has been withdrawn.
  using Keys = std::vector<std::shared_ptr<const TokenKey>>;

  explicit KeyRing(std::string folder, TokenPolicy policy = {})
      : folder_(std::move(folder)), policy_(std::move(policy)) {}

  // Reads the folder again, and fails if a key is bad or there is none. The good keys take effect
  // even so: a mistake in one file must not keep a withdrawn key alive.
  absl::Status Reload();

  // By file name, last first.
  Keys keys() const;

  const TokenPolicy& policy() const { return policy_; }

 private:
  const std::string folder_;
  const TokenPolicy policy_;
  mutable Mutex mutex_;
  Keys keys_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace scoresheet
