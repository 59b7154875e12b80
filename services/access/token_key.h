#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace scoresheet {

// A key that signs or checks tokens. Each has one algorithm, whatever a token's header claims.
struct TokenKey {
  enum class Algorithm : uint8_t { kHs256, kRs256, kEs256 };

  // Reads NAME.pem, an RSA or P-256 key, or NAME.secret, a shared secret on one line.
  static absl::StatusOr<TokenKey> Read(const std::string& path);

  bool is_secret() const { return algorithm == Algorithm::kHs256; }
  bool operator==(const TokenKey&) const = default;

  Algorithm algorithm = Algorithm::kHs256;
  std::string bytes;
  bool signs = false;  // It is a secret or a private key.
};

}  // namespace scoresheet
