#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace scoresheet::script {

// A heap that can be put back as it was. All that a Lua interpreter knows is in its heap, so a
// rewind undoes whatever a call did to globals, upvalues and library tables, and frees its garbage.
class Arena {
 public:
  // Null if the heap would grow by more than the allowance.
  void* Allocate(size_t size);
  void Free(void* block, size_t size);

  // Keeps a copy of the heap, for `Rewind` to go back to.
  void Freeze();
  void Rewind();

  // What it holds between calls.
  size_t frozen_bytes() const { return frozen_bytes_; }

  void set_allowance(size_t bytes) { allowance_ = bytes; }

 private:
  static constexpr size_t kSizeClasses = 96;

  struct Chunk {
    std::unique_ptr<std::byte[]> bytes;
    size_t size = 0;
    size_t used = 0;
  };

  std::vector<Chunk> chunks_;
  std::vector<std::vector<std::byte>> frozen_;  // What the first chunks held.
  std::array<void*, kSizeClasses> free_{};  // Each free block begins with the next one's address.
  size_t frozen_bytes_ = 0;
  size_t allowance_ = 0;
};

}  // namespace scoresheet::script
