// The real API on the real RocksDB store, on a drive that fails, checked against a model.

#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "tests/services/server/crashes/drive.h"

namespace scoresheet::test {

// What a simulation went through, by which a test knows that it tried something.
struct Ordeal {
  uint64_t crashes = 0;
  uint64_t crashes_while_opening = 0;
  uint64_t acknowledged = 0;
  uint64_t stored_unanswered = 0;  // Appends that failed, and whose retry found them stored.
  uint64_t followed = 0;
  uint64_t pruned = 0;
  uint64_t erased = 0;  // Players whose ids were found on the drive before, and not after.
  uint64_t crashes_while_pruning = 0;
  uint64_t crashes_while_erasing = 0;
  Drive::Counts drive;

  void Add(const Ordeal& other);
};

// Takes one new store through so many crashes. A failure names the seed and the broken promise.
// The seed fixes the workload and the faults; the threads interleave as the kernel has it.
absl::StatusOr<Ordeal> Simulate(uint64_t seed, uint64_t crashes,
                                Drive::Skip skip = Drive::Skip::kNothing);

}  // namespace scoresheet::test
