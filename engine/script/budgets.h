// What a script may use. A sandbox that has been released may raise these, but never lower them.

#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/core/context.h"
#include "engine/core/limits.h"

namespace scoresheet::script {

// For one call in Lua. A step is one instruction, or about as much work in a library function.
inline constexpr uint64_t kSteps = 2'000'000;
inline constexpr size_t kMemoryBytes = 32 * limits::kMiB;
inline constexpr int64_t kProcessorMs = 250;

// A replay gets ten times the steps, fuel and Lua's memory, and is not timed.
constexpr uint64_t BudgetFactor(Pass pass) { return pass == Pass::kReplay ? 10 : 1; }

// For one call in WebAssembly or JavaScript. A unit of fuel is about one instruction.
inline constexpr uint64_t kFuel = 1'000'000'000;
inline constexpr uint64_t kLoadFuel = 3 * kFuel;
inline constexpr uint64_t kFuelPerStep = 20;  // Which take about as long as a step in Lua.
inline constexpr int64_t kWasmProcessorMs = 1'000;

// A module can tell that its memory will not grow, so this is the same in a replay, and for ever.
inline constexpr size_t kWasmMemoryBytes = 64 * limits::kMiB;

// Frames differ in size between processors. A replay gets what a thread of 8 MiB can spare.
constexpr size_t StackBytes(Pass pass) { return (pass == Pass::kReplay ? 6 : 2) * limits::kMiB; }

constexpr int64_t CompileMs(size_t bytes, Pass pass) {
  return static_cast<int64_t>((1'000 + 12'000 * bytes / limits::kMiB) * BudgetFactor(pass));
}

inline constexpr size_t kSourceBytes = limits::kMiB;  // Of Lua.
inline constexpr size_t kResultBytes =
    2 * limits::kMiB;  // Of any JSON that a script writes itself.
inline constexpr size_t kStringBytes = 256 * limits::kKiB;
inline constexpr size_t kPrintedBytes = 8 * limits::kKiB;  // Kept of one call's output.
inline constexpr size_t kNesting = 32;
inline constexpr size_t kStreams = 256;
inline constexpr size_t kWordBytes = 64;  // The name of a game or of a stream.

}  // namespace scoresheet::script
