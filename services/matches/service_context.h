#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "services/base/periodic_task.h"
#include "services/base/routes.h"
#include "services/base/watchers.h"
#include "services/base/workloads.h"
#include "services/matches/people/erasure.h"
#include "services/matches/repository.h"
#include "services/matches/write/recorder.h"
#include "services/signing/signer.h"

namespace scoresheet {

// What every service is given: the store, the clock, the one writer of matches, the threads, and
// the route table in which it registers its calls.
struct ServiceContext {
  ServiceContext(Store& store, const Registry& games, std::function<int64_t()> clock,
                 size_t cached_matches, KeyFile signing_key, bool shared)
      : repository(store, games),
        now_ms(std::move(clock)),
        recorder(repository, workloads, watchers, now_ms, cached_matches),
        signer(store, std::move(signing_key), now_ms),
        workloads(shared) {}

  // Makes a service's own object, which outlives every call and task.
  template <typename T, typename... Arguments>
  T& Make(Arguments&&... arguments) {
    auto made = std::shared_ptr<T>(new T{std::forward<Arguments>(arguments)...});
    owned.push_back(made);
    return *made;
  }

  // Runs `work` now, before the first call, and then ten times a second.
  void Repeat(std::string what, std::function<absl::Status()> work) {
    tasks.emplace_back(std::move(what), PeriodicTask::Schedule(),
                       [work = std::move(work)](const std::stop_token&) { return work(); });
  }

  const MatchRepository repository;
  const std::function<int64_t()> now_ms;
  Watchers watchers;
  Recorder recorder;
  Signer signer;
  Routes routes{workloads, watchers};
  std::vector<Eraser> erasers;  // One for each table whose text may name a player.
  std::vector<std::shared_ptr<void>> owned;

  // Last, so that they stop first.
  Workloads workloads;
  std::list<PeriodicTask> tasks;
};

}  // namespace scoresheet
