// Most of what a large message costs is the allocation of its many small parts. On an arena they
// lie side by side, and are freed together.

#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#include "google/protobuf/arena.h"

namespace scoresheet {

// An empty message of `prototype`'s type, which keeps an arena of its own alive.
// `expected_bytes` is a guess at the memory that it will take.
template <typename T>
std::shared_ptr<T> NewOnArena(const T& prototype, size_t expected_bytes) {
  constexpr size_t kLargestBlockBytes = size_t{64} << 10;
  google::protobuf::ArenaOptions options;
  options.start_block_size =
      std::clamp(expected_bytes, options.start_block_size, kLargestBlockBytes);
  options.max_block_size = kLargestBlockBytes;
  const auto arena = std::make_shared<google::protobuf::Arena>(options);
  return {arena, prototype.New(arena.get())};
}

}  // namespace scoresheet
