#pragma once

#include <lua.hpp>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "engine/script/lua/arena.h"
#include "engine/script/lua/meter.h"
#include "engine/script/machine_pool.h"

namespace scoresheet::script {

// A Lua interpreter on a budget, whose every call starts from the same heap. The collector never
// runs, so nothing depends on its timing. Used by one thread at a time.
class Machine final : public Pooled {
 public:
  using Work = absl::FunctionRef<void(lua_State*)>;

  // The script's function that some work runs, for errors.
  struct Place {
    std::string_view name;
    int line = 0;  // Where it is defined.
  };

  Machine() = default;
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  // Once, first: runs `work` on an empty interpreter. What it leaves is where each `Run` starts.
  absl::Status Boot(Pass pass, Work work);

  // Runs `work`, which may raise Lua errors, and then rewinds the heap.
  absl::Status Run(Pass pass, Place place, Work work);

  uint64_t steps() const { return meter_.steps(); }  // Of the last `Run`.
  size_t bytes() const override { return arena_.frozen_bytes(); }

 private:
  static void* Reallocate(void* machine, void* block, size_t old_size, size_t size);

  void StartBudgets(Pass pass);
  absl::Status Protect(Place place, Work work);
  absl::Status Explain(Place place) const;

  Arena arena_;
  Meter meter_;
  size_t memory_budget_ = 0;
  lua_State* lua_ = nullptr;  // Lives in the arena and owns nothing else, so it is never closed.
};

}  // namespace scoresheet::script
