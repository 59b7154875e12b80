#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "services/admin/backup_places.h"
#include "services/base/admission.h"
#include "services/base/executor.h"
#include "services/base/watchers.h"
#include "services/log/attempts.h"
#include "services/matches/people/erasure.h"
#include "services/matches/repository.h"
#include "services/matches/write/recorder.h"
#include "services/rules/script_registry.h"
#include "services/signing/signer.h"

namespace scoresheet {

class Summariser;

// What the services share: the store, the clock, the one writer of matches, and the threads.
struct Backend {
  Backend(Store& store, const Registry& registry, std::function<int64_t()> clock,
          size_t cached_matches, KeyFile signing_key)
      : games(store, registry),
        repository(store, games),
        now_ms(std::move(clock)),
        recorder(repository, writers, now_ms, cached_matches),
        signer(store, std::move(signing_key), now_ms) {}

  // Makes a service's own object, which outlives every call.
  template <typename T, typename... Arguments>
  T& Make(Arguments&&... arguments) {
    const auto made = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    owned.push_back(made);
    return *made;
  }

  // Work that is due because time passes. It runs before the first call, and then ten times a
  // second, on one thread for all chores. A failure is logged as "cannot <what>".
  struct Chore {
    const char* what;
    std::function<absl::Status()> run;
  };

  ScriptRegistry games;
  const MatchRepository repository;
  const std::function<int64_t()> now_ms;
  int64_t idle_ms = 0;            // As in Api::Options.
  BackupPlaces backups;           // Likewise.
  bool summarise_unasked = true;  // Likewise.
  AdmissionController admission;
  Watchers watchers;
  Recorder recorder;
  Attempts attempts{repository, now_ms};
  Signer signer;
  Summariser* summariser = nullptr;  // Set by RouteSummaries.
  std::vector<Chore> chores;
  std::vector<Eraser> erasers;  // One for each table whose text may name a player.
  std::vector<std::shared_ptr<void>> owned;

  // Last, so that they stop first. Reads have their own threads: a long one cannot delay play.
  Executor writers{CoreCount()};
  Executor readers{2 * CoreCount()};
};

}  // namespace scoresheet
