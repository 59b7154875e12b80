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

// Lowers this thread's priority by so many steps of `nice`, and lets other threads preempt it.
void LowerThreadPriority(int niceness);

}  // namespace scoresheet
