#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace scoresheet {

inline constexpr std::array<std::string_view, 10> kTokenAlgorithms = {
    "HS256", "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512"};

// A key that signs or checks tokens. Each has one algorithm, whatever a token's header claims.
struct TokenKey {
  // Reads NAME.pem, an RSA or elliptic-curve key, or NAME.secret, a shared secret on one line.
  static absl::StatusOr<TokenKey> Read(const std::string& path);

  // Reads the signing keys of a JWK Set, and skips the others. Fails if there is none.
  static absl::StatusOr<std::vector<TokenKey>> ReadSet(const std::string& path);

  bool is_secret() const { return algorithm == "HS256"; }
  bool operator==(const TokenKey&) const = default;

  std::string algorithm;
  std::string jwk;
  bool signs = false;        // It is a secret or a private key.
  bool of_provider = false;  // It is from an identity provider's JWK Set.
};

}  // namespace scoresheet
