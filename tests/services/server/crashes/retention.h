#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "tests/services/harness/service.h"
#include "tests/services/server/crashes/drive.h"
#include "tests/services/server/crashes/simulation.h"

namespace scoresheet::test {

// An operator who imports finished matches, prunes them and erases their players. Nothing may go
// that was not asked for, and nothing may come back once anybody has seen it gone.
//
// Each call fails as UNAVAILABLE if the server did, and otherwise only if it broke a promise.
class Retention {
 public:
  Retention(uint64_t seed, const Drive& drive, Ordeal& ordeal)
      : random_(seed), drive_(drive), ordeal_(ordeal) {}

  // Each first imports a match.
  absl::Status Prune(Api& api, int64_t now_ms);
  absl::Status Erase(Api& api);

  // Reads each match or its tombstone, and searches for its player.
  absl::Status Audit(Api& api);

  // The ids, in order.
  std::vector<std::string> PrunedMatches() const;

 private:
  enum class Removal { kNotAsked, kAsked, kDone };

  struct Match {
    std::string id;
    std::string player;  // Of no other match.
    bool stored = false;
    Removal prune = Removal::kNotAsked;
    Removal erasure = Removal::kNotAsked;
  };

  absl::Status Import(Api& api);
  static absl::Status AuditMatch(Api& api, Match& match);
  static absl::Status Observe(Removal& removal, bool gone, std::string_view what);

  std::mt19937_64 random_;
  const Drive& drive_;
  Ordeal& ordeal_;
  std::vector<Match> matches_;
};

}  // namespace scoresheet::test
