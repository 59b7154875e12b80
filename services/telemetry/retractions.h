#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "engine/core/effect.h"

namespace scoresheet {

// Works out which turns of one match are undone.
class Retractions {
 public:
  // Takes the effects of each turn, in order.
  void Add(std::span<const Effect> effects, uint32_t turn);

  bool empty() const { return retractions_.empty(); }

  // The turns retracted by a turn that stands. So undoing an undo gives its turn back.
  std::set<uint32_t> UndoneTurns() const;

 private:
  struct Retraction {
    uint32_t at = 0;
    uint32_t of = 0;  // Always an earlier turn.
  };
  std::vector<Retraction> retractions_;
};

}  // namespace scoresheet
