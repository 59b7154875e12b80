#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/bytes.h"
#include "engine/core/hash.h"

namespace scoresheet {

// A match's dice. Each purpose draws from a ChaCha20 stream of its own, keyed by the seed and the
// stream's name, so one roll neither predicts nor shifts another. The only state is how many words
// each stream has given. docs/reference/determinism.md has the algorithm and test vectors.
class Random {
 public:
  explicit Random(const Bytes32& seed) : seed_(seed) {}

  // Uniform in [0, bound). `bound` must be at least 1.
  uint32_t Below(std::string_view stream, uint32_t bound);

  // Uniform in [low, high], which must hold fewer than 2^32 values.
  int64_t Between(std::string_view stream, int64_t low, int64_t high) {
    return low + Below(stream, static_cast<uint32_t>(high - low + 1));
  }

  // Keeps the draws made since the last Commit, or takes them back.
  void Commit();
  void Rollback();

  // How many streams have been drawn from.
  size_t streams() const { return streams_.size(); }

  void Save(ByteWriter& out) const;
  void Load(ByteReader& in);

 private:
  static constexpr uint64_t kWordsPerBlock = 16;
  static constexpr uint64_t kNoBlock = UINT64_MAX;

  struct Stream {
    std::string name;
    uint64_t drawn = 0;
    uint64_t committed = 0;
    uint64_t block_index = kNoBlock;  // Which block `block` holds.
    std::array<uint8_t, 4 * kWordsPerBlock> block{};
  };

  Stream& Find(std::string_view name);
  uint32_t NextWord(Stream& stream) const;

  Bytes32 seed_;
  std::vector<Stream> streams_;  // Sorted by name.
};

}  // namespace scoresheet
