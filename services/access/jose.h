// Signed JSON (JWS, RFC 7515) and its keys (JWK, RFC 7517), through libjose. A key is JSON text.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "services/base/pem.h"

namespace scoresheet {

std::string SecretToJwk(std::string_view secret);
std::string KeyToJwk(EVP_PKEY& key);

// Null if it is malformed, or of a type that libjose lacks.
OpensslKey JwkToKey(const std::string& jwk);

// A JWS in its compact form. Each part is base64url.
struct Jws {
  // `header` and `payload` are plain, and the header names the algorithm.
  static absl::StatusOr<Jws> Sign(std::string_view header, std::string_view payload,
                                  const std::string& jwk);

  // It obeys the header's `alg`, so first check that this is the key's.
  bool IsSignedBy(const std::string& jwk) const;

  std::string header;
  std::string payload;
  std::string signature;
};

}  // namespace scoresheet
