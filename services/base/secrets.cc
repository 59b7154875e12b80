#include "services/base/secrets.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <cstdlib>

namespace scoresheet {

std::string SecureRandomBytes(size_t size) {
  std::string bytes(size, '\0');
  if (RAND_bytes(reinterpret_cast<uint8_t*>(bytes.data()), static_cast<int>(size)) != 1) {
    std::abort();  // A guessable seed must never be stored.
  }
  return bytes;
}

Bytes32 HmacSha256(std::string_view key, std::string_view message) {
  static const EVP_MD* const kSha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  Bytes32 mac{};
  if (HMAC(kSha256, key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const uint8_t*>(message.data()), message.size(), mac.data(),
           nullptr) == nullptr) {
    std::abort();  // Out of memory.
  }
  return mac;
}

}  // namespace scoresheet
