#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace scoresheet {

// The processors that this process may use, by its affinity and its quota. At least 2.
size_t CoreCount();

// The lowest `cpu.max` of the control group at `group` under `root`, and of those above it, in
// processors.
std::optional<double> ProcessorQuota(const std::filesystem::path& root,
                                     std::filesystem::path group);

// How far a thread gives way to play.
struct Priority {
  int niceness = 0;
  // Keeps it off one of the cores, the same for all such threads. Niceness alone leaves a move
  // waiting some milliseconds when every core is busy.
  bool spares_a_core = false;
};

// There is no way back, and the threads that this one starts inherit it.
void LowerThreadPriority(Priority priority);

}  // namespace scoresheet
