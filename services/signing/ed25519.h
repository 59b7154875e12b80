// Ed25519 keys and signatures, from OpenSSL.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/hash.h"

namespace scoresheet {

using PublicKey = Bytes32;

class KeyPair {
 public:
  static KeyPair Generate();

  // Reads and writes unencrypted PKCS #8, as `openssl genpkey -algorithm ed25519` does.
  static absl::StatusOr<KeyPair> FromPem(std::string_view pem);
  std::string ToPem() const;

  const PublicKey& public_key() const { return public_key_; }

  // 64 bytes. Start `message` with a line that names its kind, for domain separation.
  std::string Sign(std::string_view message) const;

 private:
  explicit KeyPair(const Bytes32& secret);

  Bytes32 secret_;
  PublicKey public_key_{};
};

bool IsSignature(std::string_view signature, std::string_view message, const PublicKey& key);

std::string PublicPem(const PublicKey& key);

// Every public key in a text. There must be at least one.
absl::StatusOr<std::vector<PublicKey>> ReadPublicPems(std::string_view text);

// A short name for messages: its first 8 bytes, in hex.
std::string KeyName(const PublicKey& key);

}  // namespace scoresheet
