#include "engine/core/hash.h"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <xxhash.h>

#include <cstdlib>
#include <cstring>
#include <memory>

namespace scoresheet {

Bytes32 Sha256(std::initializer_list<std::string_view> parts) {
  // Looking the algorithm up and making a context cost three times as much as hashing an event.
  static const EVP_MD* const kAlgorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  thread_local const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> kContext(
      EVP_MD_CTX_new(), EVP_MD_CTX_free);

  Bytes32 hash{};
  int ok = EVP_DigestInit_ex2(kContext.get(), kAlgorithm, nullptr);
  for (const std::string_view part : parts) {
    ok &= EVP_DigestUpdate(kContext.get(), part.data(), part.size());
  }
  ok &= EVP_DigestFinal_ex(kContext.get(), hash.data(), nullptr);
  if (ok != 1) std::abort();  // Out of memory. A wrong hash must never be stored.
  return hash;
}

uint64_t Xxh3(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::optional<Bytes32> ToBytes32(std::string_view bytes) {
  Bytes32 array{};
  if (bytes.size() != array.size()) return std::nullopt;
  std::memcpy(array.data(), bytes.data(), array.size());
  return array;
}

std::string DigestText(uint64_t digest) { return fmt::format("{:016x}", digest); }

}  // namespace scoresheet
