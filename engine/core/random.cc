#include "engine/core/random.h"

#include <openssl/evp.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace scoresheet {
namespace {

// One block of RFC 8439 keystream, with a nonce of zeros.
std::array<uint8_t, 64> ChaCha20Block(const Bytes32& key, uint32_t counter) {
  static const EVP_CIPHER* const kCipher = EVP_CIPHER_fetch(nullptr, "ChaCha20", nullptr);
  thread_local const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> kContext(
      EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);

  std::array<uint8_t, 16> counter_and_nonce{};
  for (size_t i = 0; i < 4; ++i) counter_and_nonce[i] = static_cast<uint8_t>(counter >> (8 * i));
  std::array<uint8_t, 64> block{};
  int size = 0;
  if (EVP_EncryptInit_ex2(kContext.get(), kCipher, key.data(), counter_and_nonce.data(), nullptr) !=
          1 ||
      EVP_EncryptUpdate(kContext.get(), block.data(), &size, block.data(), block.size()) != 1) {
    std::abort();  // Out of memory. A wrong roll must never be stored.
  }
  return block;
}

}  // namespace

uint32_t Random::Below(std::string_view stream, uint32_t bound) {
  // Words at or above the last whole multiple of `bound` would favour small results.
  constexpr uint64_t kWords = uint64_t{1} << 32;
  const uint64_t unbiased = kWords - kWords % bound;
  Stream& found = Find(stream);
  while (true) {
    const uint32_t word = NextWord(found);
    if (word < unbiased) return word % bound;
  }
}

void Random::Commit() {
  for (Stream& stream : streams_) stream.committed = stream.drawn;
}

void Random::Rollback() {
  for (Stream& stream : streams_) stream.drawn = stream.committed;
  std::erase_if(streams_, [](const Stream& stream) { return stream.drawn == 0; });
}

void Random::Save(ByteWriter& out) const {
  out(streams_.size());
  for (const Stream& stream : streams_) out(stream.name, stream.drawn);
}

void Random::Load(ByteReader& in) {
  size_t count = 0;
  in(count);
  streams_.clear();
  while (in.ok() && streams_.size() < count) {
    Stream& stream = streams_.emplace_back();
    in(stream.name, stream.drawn);
  }
  Commit();
}

Random::Stream& Random::Find(std::string_view name) {
  const auto place = std::lower_bound(
      streams_.begin(), streams_.end(), name,
      [](const Stream& stream, std::string_view wanted) { return stream.name < wanted; });
  if (place != streams_.end() && place->name == name) return *place;
  return *streams_.insert(place, Stream{.name = std::string(name)});
}

uint32_t Random::NextWord(Stream& stream) const {
  const uint64_t block_index = stream.drawn / kWordsPerBlock;
  if (stream.block_index != block_index) {
    const Bytes32 key = Sha256({"scoresheet.random.v1", AsBytes(seed_), stream.name});
    stream.block = ChaCha20Block(key, static_cast<uint32_t>(block_index));
    stream.block_index = block_index;
  }
  const size_t offset = 4 * (stream.drawn++ % kWordsPerBlock);
  uint32_t word = 0;
  for (size_t i = 0; i < 4; ++i) word |= uint32_t{stream.block[offset + i]} << (8 * i);
  return word;
}

}  // namespace scoresheet
