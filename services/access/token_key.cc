#include "services/access/token_key.h"

#include <openssl/evp.h>
#include <openssl/obj_mac.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>
#include <utility>

#include "engine/core/json.h"
#include "engine/core/status.h"
#include "services/access/jose.h"
#include "services/base/pem.h"

namespace scoresheet {
namespace {

// RFC 7518, sections 3.2 and 3.3.
constexpr size_t kMinSecretBytes = 32;
constexpr int kMinRsaBits = 2048;

absl::StatusOr<std::string> AlgorithmOf(const EVP_PKEY& key) {
  if (EVP_PKEY_is_a(&key, "RSA") == 1 && EVP_PKEY_get_bits(&key) >= kMinRsaBits) return "RS256";
  std::array<char, 64> name{};
  EVP_PKEY_get_group_name(&key, name.data(), name.size(), nullptr);
  const std::string_view curve = name.data();
  if (curve == SN_X9_62_prime256v1) return "ES256";
  if (curve == SN_secp384r1) return "ES384";
  if (curve == SN_secp521r1) return "ES512";
  return Invalid("expected a P-256, P-384 or P-521 key, or an RSA key of at least {} bits",
                 kMinRsaBits);
}

absl::StatusOr<TokenKey> PemTokenKey(const std::string& pem) {
  OpensslKey key = ParsePublicKey(pem);
  const bool signs = key == nullptr;
  if (signs) key = ParsePrivateKey(pem);
  if (key == nullptr) return Invalid("expected a PEM public key, or an unencrypted private one");
  ASSIGN_OR_RETURN(std::string algorithm, AlgorithmOf(*key));
  return TokenKey{std::move(algorithm), KeyToJwk(*key), signs};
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
  return TokenKey{"HS256", SecretToJwk(text), true};
}

// Empty for a key that checks no signature that we know. RFC 7517, section 5, has those ignored.
std::optional<TokenKey> ProviderKey(const nlohmann::json& jwk) {
  if (jwk.contains("use") && jwk["use"] != "sig") return std::nullopt;
  if (jwk.contains("key_ops") &&
      std::ranges::count(jwk["key_ops"], nlohmann::json("verify")) == 0) {
    return std::nullopt;
  }
  const OpensslKey key = JwkToKey(jwk.dump());
  if (key == nullptr) return std::nullopt;
  const absl::StatusOr<std::string> usual = AlgorithmOf(*key);
  if (!usual.ok()) return std::nullopt;
  const nlohmann::json named = jwk.value("alg", nlohmann::json(*usual));
  for (const std::string_view algorithm : kTokenAlgorithms) {
    const bool for_rsa = algorithm.starts_with("RS") || algorithm.starts_with("PS");
    const bool fits = *usual == "RS256" ? for_rsa : algorithm == *usual;
    if (fits && named == algorithm) {
      return TokenKey{
          .algorithm = std::string(algorithm), .jwk = KeyToJwk(*key), .of_provider = true};
    }
  }
  return std::nullopt;
}

absl::StatusOr<std::vector<TokenKey>> ProviderKeys(const std::string& text) {
  ASSIGN_OR_RETURN(const nlohmann::json set, ParseJson(text));
  if (!set.contains("keys") || !set["keys"].is_array()) {
    return Invalid(R"(expected a JWK Set, {{"keys": [...]}}, as the provider's `jwks_uri` gives)");
  }
  std::vector<TokenKey> keys;
  for (const nlohmann::json& jwk : set["keys"]) {
    if (jwk.contains("d") || jwk.contains("k")) {
      return Invalid("it holds a private or secret key; give the server the public ones");
    }
    if (std::optional<TokenKey> key = ProviderKey(jwk)) keys.push_back(*std::move(key));
  }
  if (keys.empty()) {
    return Invalid("it holds no signing key: P-256, P-384, P-521, or RSA of at least {} bits",
                   kMinRsaBits);
  }
  return keys;
}

}  // namespace

// The name decides, never the content: anyone could sign with a public file taken for a secret.
absl::StatusOr<TokenKey> TokenKey::Read(const std::string& path) {
  const bool is_pem = path.ends_with(".pem");
  if (!is_pem && !path.ends_with(".secret")) {
    return Invalid("{}: the name of a key's file ends in .pem or .secret", Quote(path));
  }
  ASSIGN_OR_RETURN(std::string text, ReadKeyFile(path));
  auto key = is_pem ? PemTokenKey(text) : SecretTokenKey(std::move(text));
  if (!key.ok()) return Within(Quote(path), key.status());
  return key;
}

absl::StatusOr<std::vector<TokenKey>> TokenKey::ReadSet(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadKeyFile(path));
  auto keys = ProviderKeys(text);
  if (!keys.ok()) return Within(Quote(path), keys.status());
  return keys;
}

}  // namespace scoresheet
