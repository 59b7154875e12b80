#include "engine/games/relics/roster.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

namespace scoresheet::relics {
namespace {

struct Archetype {
  std::string_view id;
  int64_t max_hp;
  int64_t atk;
  int64_t def;
  int64_t crit_percent;
  int64_t dodge_percent;
};

// The fighters that may fill one place in a side.
using Pool = std::array<Archetype, 3>;

// clang-format off
//                              id          max_hp  atk  def crit dodge
constexpr Pool kDefenders = {{{"knight",     1100,  100, 200,   5,   0},
                              {"paladin",    1200,   95, 180,   5,   0},
                              {"warden",     1000,  105, 220,   5,   0}}};
constexpr Pool kStrikers  = {{{"ranger",      850,  130, 150,  20,   5},
                              {"duelist",     800,  135, 150,  15,  10},
                              {"rogue",       750,  125, 140,  25,  20}}};
constexpr Pool kCasters   = {{{"mage",        750,  160, 150,  10,   0},
                              {"druid",       850,  145, 160,   5,   5},
                              {"bard",        800,  145, 150,  10,  10}}};

constexpr Pool kMinions   = {{{"goblin",      280,  230,   0,  10,   5},
                              {"wolf",        250,  240,   0,   5,  15},
                              {"skeleton",    260,  230,  20,   5,   0}}};
constexpr Pool kBrutes    = {{{"ogre",        560,  380,   0,   5,   0},
                              {"troll",       600,  350,   0,   5,   0},
                              {"golem",       420,  370,  40,   0,   0}}};
constexpr Pool kBosses    = {{{"dragon",     1000,  800,  20,  10,   0},
                              {"lich",        950,  850,   0,  15,  10},
                              {"hydra",      1300,  750,   0,   5,   0}}};
// clang-format on

// How far a drawn `max_hp` or `atk` may stray from its archetype's.
constexpr int64_t kSpreadPercent = 10;

Fighter RollFighter(const Pool& pool, std::string_view stream, Random& random) {
  const Archetype& base = pool[random.Below(stream, pool.size())];
  const auto vary = [&](int64_t stat) {
    return PercentOf(random.Between(stream, 100 - kSpreadPercent, 100 + kSpreadPercent), stat);
  };
  const int64_t max_hp = vary(base.max_hp);
  const int64_t atk = vary(base.atk);
  return {.id = std::string(base.id),
          .max_hp = max_hp,
          .atk = atk,
          .def = base.def,
          .crit_percent = base.crit_percent,
          .dodge_percent = base.dodge_percent,
          .hp = max_hp};
}

// One fighter from each pool. A second goblin is "goblin_2".
Side RollSide(std::initializer_list<const Pool*> pools, std::span<const Side> opponents,
              std::string_view stream, Random& random) {
  Side side;
  const auto taken = [&](std::string_view id) {
    const auto has_id = [&](const Side& other) { return HasFighter(other, id); };
    return has_id(side) || std::any_of(opponents.begin(), opponents.end(), has_id);
  };
  for (const Pool* pool : pools) {
    Fighter fighter = RollFighter(*pool, stream, random);
    const std::string name = fighter.id;
    for (int copy = 2; taken(fighter.id); ++copy) fighter.id = fmt::format("{}_{}", name, copy);
    side.push_back(std::move(fighter));
  }
  return side;
}

}  // namespace

Side RollParty(const std::vector<Side>& battles, Random& random) {
  return RollSide({&kDefenders, &kStrikers, &kCasters}, battles, "party", random);
}

std::vector<Side> RollBattles(const Side& party, Random& random) {
  std::vector<Side> battles;
  const auto add = [&](std::initializer_list<const Pool*> pools) {
    battles.push_back(RollSide(pools, {&party, 1}, "battles", random));
  };
  add({&kMinions, &kMinions});
  add({&kMinions, &kMinions, &kMinions});
  add({&kBrutes, &kMinions, &kMinions});
  add({&kBrutes, &kBrutes, &kMinions});
  add({&kBosses, &kBrutes, &kMinions});
  return battles;
}

}  // namespace scoresheet::relics
