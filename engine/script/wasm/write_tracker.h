#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace scoresheet::script::wasm {

size_t PageBytes();

// Finds the pages of a memory that are written, so that putting it back costs what a call touched
// and not what the module holds. Each page is read-only until its first write, which a handler of
// SIGSEGV notes. Calls keep to much the same pages, so nearly all of them take no signal.
class WriteTracker {
 public:
  static constexpr size_t kMostPages = 512;

  // While it lives, this thread may write to the memory.
  class Scope {
   public:
    explicit Scope(WriteTracker& tracker);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    WriteTracker* outer_;
  };

  // Starts afresh. Wasmtime must have installed its own handler, which gets all other faults.
  void Protect(std::span<uint8_t> memory);

  // Those since `Protect`, by number. Of no use unless it is `complete`.
  std::span<const uint32_t> written() const { return {written_.data(), count_}; }
  bool complete() const { return complete_; }

  // For the handler: makes the address writable, if it is in the memory.
  bool Allow(const void* address);

 private:
  std::span<uint8_t> memory_;
  std::array<uint32_t, kMostPages> written_{};
  size_t count_ = 0;
  bool complete_ = false;
};

}  // namespace scoresheet::script::wasm
