#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "engine/core/effect.h"
#include "engine/core/profile.h"
#include "engine/games/relics/fighter.h"
#include "scoresheet/relics/v1/relics.pb.h"

namespace scoresheet::relics {

class Battle;

// An attack that has landed. Its damage is already done.
struct Hit {
  Fighter& attacker;
  Fighter& target;
  int64_t damage;  // The formula's, whatever a shield absorbed or the target had left.
};

// One relic's rule, with its default numbers and its words. It subscribes to a battle signal by
// overriding it, and hears signals only while it is held. It has no state: what it must remember
// goes in a fighter's Buffs.
class Relic {
 public:
  struct Info {
    std::string_view id;
    std::string_view name;
    int stars = 0;
  };

  virtual ~Relic() = default;

  virtual Info info() const = 0;
  virtual void SetDefaults(v1::Profile& profile) const = 0;
  virtual void Validate(ProblemList& problems) const = 0;

  // The rule, with its real numbers.
  virtual std::string Describe(const v1::Profile& profile, int64_t stacks) const = 0;

  // One line about an effect that this relic emitted.
  virtual std::string Narrate(const Effect& effect) const = 0;

  virtual void OnBattleStart(Battle& /*battle*/, int64_t /*stacks*/) const {}
  virtual void OnBattleEnd(Battle& /*battle*/, int64_t /*stacks*/) const {}
  virtual void OnTurnStart(Battle& /*battle*/, int64_t /*stacks*/, Fighter& /*actor*/) const {}

  // An ally has hit a foe.
  virtual void OnAttackLanded(Battle& /*battle*/, int64_t /*stacks*/, const Hit& /*hit*/) const {}

  // A foe has hit an ally, or has missed one.
  virtual void OnDamageTaken(Battle& /*battle*/, int64_t /*stacks*/, const Hit& /*hit*/) const {}
  virtual void OnAttackDodged(Battle& /*battle*/, int64_t /*stacks*/, Fighter& /*ally*/) const {}

 protected:
  // This relic's `relic_effect`.
  Effect Acted(int64_t stacks, const Fighter& target, int64_t value,
               std::initializer_list<Detail> details = {}) const;

  // Reports and deals exact damage: no roll, no formula, and no signal for other relics.
  void Strike(Battle& battle, int64_t stacks, Fighter& foe, int64_t damage) const;
};

// Each is defined in the file of its name.
const Relic& ThreadbareCloak();
const Relic& GuardianCharm();
const Relic& EchoBell();
const Relic& VengefulPendant();
const Relic& EmberStone();
const Relic& SafeguardPrism();

inline constexpr size_t kRelicCount = 6;

// In the order in which they hear a signal.
const std::array<const Relic*, kRelicCount>& AllRelics();

// A relic's place in AllRelics.
using RelicIndex = uint32_t;
std::optional<RelicIndex> FindRelic(std::string_view id);

// How many of each relic the party holds, by RelicIndex.
using Stacks = std::array<int64_t, kRelicCount>;

}  // namespace scoresheet::relics
