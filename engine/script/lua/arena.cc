#include "engine/script/lua/arena.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace scoresheet::script {
namespace {

constexpr size_t kChunkBytes = 128 * size_t{1024};
constexpr size_t kGrain = 16;
constexpr size_t kLargestSmall = 512;

size_t RoundedUp(size_t size) {
  return size <= kLargestSmall ? (size + kGrain - 1) / kGrain * kGrain : std::bit_ceil(size);
}

size_t SizeClass(size_t rounded) {
  return rounded <= kLargestSmall ? rounded / kGrain
                                  : kLargestSmall / kGrain + std::countr_zero(rounded);
}

}  // namespace

void* Arena::Allocate(size_t size) {
  size = RoundedUp(size);
  if (void*& first = free_[SizeClass(size)]; first != nullptr) {
    void* block = first;
    std::memcpy(&first, block, sizeof(first));
    return block;
  }
  if (size > allowance_) return nullptr;
  allowance_ -= size;
  if (chunks_.empty() || chunks_.back().size - chunks_.back().used < size) {
    const size_t chunk_size = std::max(size, kChunkBytes);
    chunks_.push_back({std::make_unique_for_overwrite<std::byte[]>(chunk_size), chunk_size});
  }
  Chunk& chunk = chunks_.back();
  chunk.used += size;
  return &chunk.bytes[chunk.used - size];
}

void Arena::Free(void* block, size_t size) {
  void*& first = free_[SizeClass(RoundedUp(size))];
  std::memcpy(block, &first, sizeof(first));
  first = block;
}

void Arena::Freeze() {
  frozen_.clear();
  frozen_bytes_ = 0;
  for (const Chunk& chunk : chunks_) {
    frozen_.emplace_back(chunk.bytes.get(), chunk.bytes.get() + chunk.used);
    frozen_bytes_ += chunk.size + chunk.used;
  }
  free_ = {};
}

void Arena::Rewind() {
  chunks_.resize(frozen_.size());
  for (size_t i = 0; i < frozen_.size(); ++i) {
    std::memcpy(chunks_[i].bytes.get(), frozen_[i].data(), frozen_[i].size());
    chunks_[i].used = frozen_[i].size();
  }
  free_ = {};
}

}  // namespace scoresheet::script
