// What reads keep in memory. Each entry is derived from a match's first events alone, and is named
// by the chain value after them. A reader takes that value from the store, so it never finds what
// is not durable, what a rewind has dropped or what was pruned, and nothing is ever invalidated.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/core/fold.h"
#include "scoresheet/v1/event.pb.h"
#include "services/base/shared_cache.h"
#include "services/matches/repository.h"

namespace scoresheet {

// A snapshot in memory.
struct CachedState {
  LogPosition position;
  uint32_t turn = 0;
  uint64_t digest = 0;
  std::string snapshot;
};

// An event and what folding it showed, secrets included.
struct Step {
  Event event;
  std::string description;
  std::vector<Effect> effects;
  uint32_t proposals = 0;  // Made so far, this event included.
};

struct ChainedEvent {
  Event event;
  Bytes32 chain;  // The value after it.
};

// What one reader found in the store past its position.
struct MatchTail {
  MatchRecord match;
  std::vector<ChainedEvent> events;  // The next comes last.
  bool sound = true;                 // They give the stored chain.
};

// Thread-safe.
struct MatchCaches {
  using States = std::vector<std::shared_ptr<const CachedState>>;

  MatchCaches();

  // Keeps a state among its match's last few. `chain` is the value after the fold's events.
  void AddState(const std::string& match, const Fold& fold, const Bytes32& chain);

  std::shared_ptr<const CachedState> FindState(const std::string& match, const Bytes32& chain);

  SharedCache<States> states;                // By match.
  SharedCache<LogPosition> without_secrets;  // By match: how far it is known to hide nothing.
  SharedCache<MatchTail> tails;              // By chain value and notification.
  SharedCache<Step> steps;                   // By chain value.
  SharedCache<v1::Event> presented;          // By chain value, viewer and options.
};

}  // namespace scoresheet
