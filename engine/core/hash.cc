#include "engine/core/hash.h"

// Every event is hashed twice over at least, and for so few bytes OpenSSL 3's own interface costs
// more than the hashing, as does a call into xxHash's shared library.
#define OPENSSL_API_COMPAT 10101
#define XXH_INLINE_ALL

#include <fmt/core.h>
#include <openssl/sha.h>
#include <xxhash.h>

#include <cstring>

namespace scoresheet {

Bytes32 Sha256(std::initializer_list<std::string_view> parts) {
  SHA256_CTX context;
  SHA256_Init(&context);
  for (const std::string_view part : parts) SHA256_Update(&context, part.data(), part.size());
  Bytes32 hash{};
  SHA256_Final(hash.data(), &context);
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
