// What a script may use. A sandbox that has been released may raise these, but never lower them.

#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/core/limits.h"

namespace scoresheet::script {

// For one call. A step is one instruction, or about as much work in a library function.
inline constexpr uint64_t kSteps = 2'000'000;
inline constexpr size_t kMemoryBytes = 32 * limits::kMiB;
inline constexpr int64_t kProcessorMs = 250;

// A replay gets this many times the steps and memory, and is not timed.
inline constexpr uint64_t kReplayFactor = 10;

inline constexpr size_t kSourceBytes = limits::kMiB;
inline constexpr size_t kStringBytes = 256 * limits::kKiB;
inline constexpr size_t kPrintedBytes = 8 * limits::kKiB;  // Kept of one call's output.
inline constexpr size_t kNesting = 32;
inline constexpr size_t kStreams = 256;
inline constexpr size_t kWordBytes = 64;  // The name of a game or of a stream.

}  // namespace scoresheet::script
