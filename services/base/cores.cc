#include "services/base/cores.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <string>
#include <thread>

namespace scoresheet {
namespace {

std::string OwnControlGroup() {
  constexpr std::string_view kVersion2 = "0::";
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with(kVersion2)) return line.substr(kVersion2.size());
  }
  return "/";
}

size_t CountCores() {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof(allowed), &allowed) == 0;
  const double cores = known ? CPU_COUNT(&allowed) : std::thread::hardware_concurrency();
  const double quota = ProcessorQuota("/sys/fs/cgroup", OwnControlGroup()).value_or(cores);
  return std::max<size_t>(2, std::ceil(std::min(cores, quota)));
}

// Niceness only sets a thread's share. From Linux 6.12, one that wakes preempts one with a longer
// time slice, and would otherwise wait for that slice to end, at each hop of a move.
void RaiseNiceness(int niceness) {
  constexpr uint64_t kSliceNsPerStep = 5'000'000;
  struct {  // As sched_setattr(2) has it. Debian 12's libc lacks the call.
    uint32_t size = 48;
    uint32_t policy = SCHED_OTHER;
    uint64_t flags = 0;
    int32_t nice = 0;
    uint32_t priority = 0;
    uint64_t runtime_ns = 0;
    uint64_t deadline_ns = 0;
    uint64_t period_ns = 0;
  } attributes;
  attributes.nice = nice(niceness);  // On Linux, it is this thread's alone.
  attributes.runtime_ns = kSliceNsPerStep * niceness;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

// The process's id chooses, so that servers on one machine do not all crowd the same cores.
void SpareACore() {
  cpu_set_t allowed;
  if (sched_getaffinity(getpid(), sizeof(allowed), &allowed) != 0 || CPU_COUNT(&allowed) < 2)
    return;
  for (int core = 0, before = getpid() % CPU_COUNT(&allowed); before >= 0; ++core) {
    if (CPU_ISSET(core, &allowed) && before-- == 0) CPU_CLR(core, &allowed);
  }
  sched_setaffinity(0, sizeof(allowed), &allowed);
}

}  // namespace

size_t CoreCount() {
  static const size_t cores = CountCores();
  return cores;
}

std::optional<double> ProcessorQuota(const std::filesystem::path& root,
                                     std::filesystem::path group) {
  std::optional<double> lowest;
  for (group = group.relative_path();; group = group.parent_path()) {
    // Without a quota, the first word is "max".
    if (double quota = 0, period = 0; std::ifstream(root / group / "cpu.max") >> quota >> period) {
      lowest = std::min(quota / period, lowest.value_or(quota / period));
    }
    if (group.empty()) return lowest;
  }
}

void LowerThreadPriority(Priority priority) {
  if (priority.niceness > 0) RaiseNiceness(priority.niceness);
  if (priority.spares_a_core) SpareACore();
}

}  // namespace scoresheet
