#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace scoresheet::relics {

// Together these keep every formula within 64 bits, and every number in a state within 32.
inline constexpr int64_t kMaxStat = 1'000'000'000;   // `max_hp`, `atk` and `def` in a setup.
inline constexpr int64_t kMaxBoost = 1'000'000'000;  // A shield, and the `def` gained in a battle.
inline constexpr int64_t kMaxPercentPerStack = 1'000;
inline constexpr int64_t kMaxStartingStacks = 1'000;
inline constexpr int64_t kMaxBattleTurns = 5'000;
inline constexpr size_t kMaxBattles = 100;
inline constexpr size_t kMaxFightersPerSide = 32;
inline constexpr size_t kMaxIdBytes = 64;

// Rounds down. Multiply `percent` by the stacks first, so that a formula rounds only once.
constexpr int64_t PercentOf(int64_t percent, int64_t whole) { return percent * whole / 100; }

// All that a fighter loses when a battle ends.
struct Buffs {
  int64_t shield = 0;
  int64_t def = 0;
  int64_t mitigation_percent = 0;
  int64_t prism_ready_at_turn = 0;
  bool echo_spent = false;

  static void Fields(auto& self, auto& visit) {
    visit(self.shield, self.def, self.mitigation_percent, self.prism_ready_at_turn,
          self.echo_spent);
  }
};

struct Fighter {
  std::string id;
  int64_t max_hp = 0;
  int64_t atk = 0;
  int64_t def = 0;
  int64_t crit_percent = 0;
  int64_t dodge_percent = 0;
  int64_t hp = 0;
  Buffs buffs;

  bool alive() const { return hp > 0; }
  int64_t total_def() const { return def + buffs.def; }

  // Exact: neither rounds, and a shield does not count.
  bool HpBelow(int64_t percent) const { return hp * 100 < percent * max_hp; }
  bool HpAtMost(int64_t percent) const { return hp * 100 <= percent * max_hp; }

  // Returns what was added, which is less than `amount` only at the limit.
  int64_t AddShield(int64_t amount) {
    const int64_t added = std::min(amount, kMaxBoost - buffs.shield);
    buffs.shield += added;
    return added;
  }

  // Only what play changes. The rest comes from the setup or the seed, which a digest covers.
  static void Fields(auto& self, auto& visit) { visit(self.hp, self.buffs); }
};

// The party, or one battle's foes, in the order in which they act.
using Side = std::vector<Fighter>;

inline bool AnyAlive(const Side& side) { return std::ranges::any_of(side, &Fighter::alive); }

inline bool HasFighter(const Side& side, std::string_view id) {
  return std::ranges::find(side, id, &Fighter::id) != side.end();
}

}  // namespace scoresheet::relics
