#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/mutex.h"
#include "services/signing/ed25519.h"
#include "services/signing/key_file.h"
#include "services/store/store.h"

namespace scoresheet {

struct PublishedKey {
  PublicKey key{};
  int64_t first_used_ms = 0;
};

// Whether the store lists this key among those that were used with it.
absl::StatusOr<bool> IsPublished(const Store& store, const PublicKey& key);

// The server's signing key. Thread-safe, and every call may block.
//
// The private key is in a file, never in the store, so that whoever can rewrite the store cannot
// sign the result. The store keeps the public key of each pair that was ever used with it.
class Signer {
 public:
  Signer(Store& store, KeyFile file, std::function<int64_t()> now_ms)
      : store_(store), file_(std::move(file)), now_ms_(std::move(now_ms)) {}

  // Makes the server's own key if there is none, or checks the one that it was given.
  absl::Status Prepare();

  // The key to sign with. Its file is read each time, so servers that share one follow a change.
  absl::StatusOr<KeyPair> Current();

  // Replaces the server's own key with a new one.
  absl::StatusOr<PublicKey> Rotate();

  const KeyFile& file() const { return file_; }

  // The current key, and then the others, newest first.
  absl::StatusOr<std::vector<PublishedKey>> Published();

 private:
  absl::Status Replace(const KeyPair& key) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Store& store_;
  const KeyFile file_;
  const std::function<int64_t()> now_ms_;

  Mutex mutex_;
  std::string pem_ ABSL_GUARDED_BY(mutex_);             // What the file held when it was last read.
  std::optional<KeyPair> key_ ABSL_GUARDED_BY(mutex_);  // That key, once the store lists it.
};

}  // namespace scoresheet
