#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "engine/core/effect.h"

namespace scoresheet {

// Each with the later turn that retracted it.
using UndoneTurns = std::map<uint32_t, uint32_t>;

// Works out which turns of one match are undone.
class Retractions {
 public:
  // Takes the effects of each turn, in order.
  void Add(std::span<const Effect> effects, uint32_t turn);

  bool empty() const { return retractions_.empty(); }

  // The turns retracted by a turn that stands. So undoing an undo gives its turn back.
  UndoneTurns Undone() const;

  static void Fields(auto& self, auto& visit) { visit(self.retractions_); }

 private:
  struct Retraction {
    uint32_t at = 0;
    uint32_t of = 0;  // Always an earlier turn.

    static void Fields(auto& self, auto& visit) { visit(self.at, self.of); }
  };
  std::vector<Retraction> retractions_;
};

}  // namespace scoresheet
