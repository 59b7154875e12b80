#pragma once

#include <array>

#include "services/base/admission.h"
#include "services/base/executor.h"

namespace scoresheet {

// The threads and the memory of one kind of work, which no other kind can use up.
struct Workload {
  Workload(const char* name, int niceness) : name(name), threads(2 * CoreCount(), niceness) {}

  const char* const name;
  AdmissionController memory;
  Executor threads;
};

struct Workloads {
  // Without `shared`, one command has the server to itself, and nothing need give way.
  explicit Workloads(bool shared)
      : scripts("scripts", shared ? 2 : 0),
        bulk("bulk", shared ? 5 : 0),
        reads("reads", shared ? 5 : 0),
        jobs("jobs", shared ? 10 : 0) {}

  // Where to draft a request that writes so many events or reports.
  Executor& ForWriting(size_t items) {
    constexpr size_t kLargeBatch = 1024;  // A few milliseconds of work.
    return items > kLargeBatch ? bulk.threads : play.threads;
  }

  std::array<Workload*, 5> all() { return {&play, &scripts, &bulk, &reads, &jobs}; }

  Workload play{"play", 0};  // Small writes to matches of compiled games.
  Workload scripts;          // Writes that run a script. Its tenants are games.
  Workload bulk;             // Decoding large requests, and drafting large batches.
  Workload reads;            // Calls that a person waits for.
  Workload jobs;             // Calls whose work grows with the store, and imports.
};

}  // namespace scoresheet
