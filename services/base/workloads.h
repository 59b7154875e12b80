#pragma once

#include <array>

#include "services/base/admission.h"
#include "services/base/executor.h"

namespace scoresheet {

// The threads and the memory of one kind of work, which no other kind can use up.
struct Workload {
  Workload(const char* name, Priority priority) : name(name), threads(2 * CoreCount(), priority) {}

  const char* const name;
  AdmissionController memory;
  Executor threads;
};

struct Workloads {
  // Without `shared`, one command has the server to itself, and nothing need give way.
  explicit Workloads(bool shared)
      : scripts("scripts", {.niceness = shared ? 2 : 0}),
        bulk("bulk", {.niceness = shared ? 5 : 0, .spares_a_core = shared}),
        reads("reads", {.niceness = shared ? 5 : 0}),
        jobs("jobs", {.niceness = shared ? 10 : 0, .spares_a_core = shared}) {}

  // Where to draft a request that writes so many events or reports.
  Executor& ForWriting(size_t items) {
    constexpr size_t kLargeBatch = 1024;  // A few milliseconds of work.
    return items > kLargeBatch ? bulk.threads : play.threads;
  }

  std::array<Workload*, 5> all() { return {&play, &scripts, &bulk, &reads, &jobs}; }

  Workload play{"play", {}};  // Small writes to matches of compiled games.
  Workload scripts;           // Writes that run a script. Its tenants are games.
  Workload bulk;              // Decoding large requests, and drafting large batches.
  Workload reads;             // Calls that a person waits for.
  Workload jobs;              // Calls whose work grows with the store, and imports.
};

}  // namespace scoresheet
