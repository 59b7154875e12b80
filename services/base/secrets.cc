#include "services/base/secrets.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <array>
#include <cstdlib>
#include <memory>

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

std::string AesCtr(const Bytes32& key, std::string text) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> cipher(EVP_CIPHER_CTX_new(),
                                                                               EVP_CIPHER_CTX_free);
  const std::array<uint8_t, 16> counter{};
  auto* bytes = reinterpret_cast<uint8_t*>(text.data());
  int size = static_cast<int>(text.size());
  if (EVP_EncryptInit_ex(cipher.get(), EVP_aes_256_ctr(), nullptr, key.data(), counter.data()) !=
          1 ||
      EVP_EncryptUpdate(cipher.get(), bytes, &size, bytes, size) != 1) {
    std::abort();  // Out of memory.
  }
  return text;
}

}  // namespace scoresheet
