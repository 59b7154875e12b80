#include "services/access/token_key.h"

#include <openssl/evp.h>
#include <openssl/obj_mac.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "engine/core/status.h"
#include "services/base/pem.h"

namespace scoresheet {
namespace {

// RFC 7518, sections 3.2 and 3.3.
constexpr size_t kMinSecretBytes = 32;
constexpr int kMinRsaBits = 2048;

absl::StatusOr<TokenKey::Algorithm> AlgorithmOf(const EVP_PKEY& key) {
  if (EVP_PKEY_is_a(&key, "RSA") == 1 && EVP_PKEY_get_bits(&key) >= kMinRsaBits) {
    return TokenKey::Algorithm::kRs256;
  }
  std::array<char, 64> curve{};
  if (EVP_PKEY_get_group_name(&key, curve.data(), curve.size(), nullptr) == 1 &&
      std::string_view(curve.data()) == SN_X9_62_prime256v1) {
    return TokenKey::Algorithm::kEs256;
  }
  return Invalid("expected a P-256 key, or an RSA key of at least {} bits", kMinRsaBits);
}

absl::StatusOr<TokenKey> PemTokenKey(std::string pem) {
  OpensslKey key = ParsePublicKey(pem);
  const bool signs = key == nullptr;
  if (signs) key = ParsePrivateKey(pem);
  if (key == nullptr) return Invalid("expected a PEM public key, or an unencrypted private one");
  ASSIGN_OR_RETURN(const TokenKey::Algorithm algorithm, AlgorithmOf(*key));
  return TokenKey{algorithm, std::move(pem), signs};
}

absl::StatusOr<TokenKey> SecretTokenKey(std::string text) {
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  if (text.size() < kMinSecretBytes) {
    return Invalid("a secret needs at least {} bytes; make one with `openssl rand -hex 32`",
                   kMinSecretBytes);
  }
  if (std::ranges::any_of(text, [](char c) { return c <= ' ' || c > '~'; })) {
    return Invalid("a secret is one line of ASCII without spaces, as `openssl rand -hex 32` gives");
  }
  return TokenKey{TokenKey::Algorithm::kHs256, std::move(text), true};
}

}  // namespace

// The name decides, never the content: anyone could sign with a public file taken for a secret.
absl::StatusOr<TokenKey> TokenKey::Read(const std::string& path) {
  const bool is_pem = path.ends_with(".pem");
  if (!is_pem && !path.ends_with(".secret")) {
    return Invalid("{}: the name of a key's file ends in .pem or .secret", Quote(path));
  }
  ASSIGN_OR_RETURN(std::string text, ReadKeyFile(path));
  auto key = is_pem ? PemTokenKey(std::move(text)) : SecretTokenKey(std::move(text));
  if (!key.ok()) return Within(Quote(path), key.status());
  return key;
}

}  // namespace scoresheet
