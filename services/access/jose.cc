#include "services/access/jose.h"

#include <jansson.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
extern "C" {
#include <jose/jws.h>
#include <jose/openssl.h>
}

#include <cstdlib>
#include <memory>

#include "absl/strings/escaping.h"
#include "engine/core/bytes.h"
#include "engine/core/hash.h"
#include "engine/core/status.h"
#include "services/base/ret_check.h"

namespace scoresheet {
namespace {

using Jansson = std::unique_ptr<json_t, decltype([](json_t* json) { json_decref(json); })>;

Jansson LoadJwk(const std::string& jwk) { return Jansson(json_loads(jwk.c_str(), 0, nullptr)); }

std::string Base64Url(std::string_view bytes) {
  return absl::WebSafeBase64Escape({bytes.data(), bytes.size()});
}

}  // namespace

std::string SecretToJwk(std::string_view secret) {
  // libjose limits a key's length. HMAC itself hashes one that is longer than a block (RFC 2104).
  constexpr size_t kBlockBytes = 64;
  const Bytes32 hash = Sha256({secret});
  return fmt::format(R"({{"kty":"oct","k":"{}"}})",
                     Base64Url(secret.size() > kBlockBytes ? AsBytes(hash) : secret));
}

std::string KeyToJwk(EVP_PKEY& key) {
  const Jansson jwk(jose_openssl_jwk_from_EVP_PKEY(nullptr, &key));
  const std::unique_ptr<char, decltype(&std::free)> text(json_dumps(jwk.get(), JSON_SORT_KEYS),
                                                         std::free);
  return text == nullptr ? "" : text.get();
}

OpensslKey JwkToKey(const std::string& jwk) {
  OpensslKey key(jose_openssl_jwk_to_EVP_PKEY(nullptr, LoadJwk(jwk).get()), EVP_PKEY_free);
  ERR_clear_error();
  return key;
}

absl::StatusOr<Jws> Jws::Sign(std::string_view header, std::string_view payload,
                              const std::string& jwk) {
  Jws jws{Base64Url(header), Base64Url(payload)};
  const Jansson whole(json_pack("{s:s}", "payload", jws.payload.c_str()));
  const Jansson part(json_pack("{s:s}", "protected", jws.header.c_str()));
  RET_CHECK(jose_jws_sig(nullptr, whole.get(), part.get(), LoadJwk(jwk).get()));
  jws.signature = json_string_value(json_object_get(whole.get(), "signature"));
  return jws;
}

bool Jws::IsSignedBy(const std::string& jwk) const {
  const Jansson jws(json_pack("{s:s,s:s,s:s}", "protected", header.c_str(), "payload",
                              payload.c_str(), "signature", signature.c_str()));
  const bool verified = jose_jws_ver(nullptr, jws.get(), nullptr, LoadJwk(jwk).get(), true);
  ERR_clear_error();  // This thread may go on to TLS, which would report these errors.
  return verified;
}

}  // namespace scoresheet
