#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/core/ruleset.h"
#include "engine/games/relics/fighter.h"
#include "engine/games/relics/relic.h"

namespace scoresheet::relics {

// Who is fighting, and how far they have got. Between battles it keeps the latest one's foes.
struct Field {
  Side party;
  Side foes;
  uint32_t battle = 0;  // From 1.
  uint32_t turn = 0;    // Battle turns begun.
  uint32_t actor = 0;   // Who acts next, counting through the party and then the foes.

  bool ally_acts() const { return actor < party.size(); }
  size_t fighters() const { return party.size() + foes.size(); }
  Fighter& acting() { return ally_acts() ? party[actor] : foes[actor - party.size()]; }
  const Fighter& acting() const { return ally_acts() ? party[actor] : foes[actor - party.size()]; }
};

enum class BattleResult { kWon, kPartyFell, kOutOfTurns };

// The word for it in effects and outcomes.
std::string_view ResultText(BattleResult result);

// The rules of combat, and all that a relic can reach. One is made for each action, and borrows
// its arguments.
class Battle {
 public:
  struct Blow {
    std::string_view source;
    int64_t raw = 0;
    int64_t damage = 0;  // What is left of `raw` after def and mitigation.
    bool crit = false;
  };

  Battle(Field& field, const Stacks& stacks, const v1::Profile& profile, Context& context)
      : field_(field), stacks_(stacks), profile_(profile), context_(context) {}

  void Begin(const Side& foes);

  // Plays one fighter's turn. An ally attacks the living foe at `target`; a foe ignores it. The
  // result is empty while the battle goes on.
  std::optional<BattleResult> Step(size_t target);

  const v1::Profile& profile() const { return profile_; }
  Side& party() { return field_.party; }
  int64_t turn() const { return field_.turn; }

  // Takes the damage from the shield, then from HP. No relic is signalled.
  void Hurt(Fighter& target, const Blow& blow);

  // Nothing in a battle is secret.
  void Emit(const std::invocable auto& make_effect) {
    context_.Emit([&] {
      Effect effect = make_effect();
      effect.audience = Audience::Everyone();
      return effect;
    });
  }

 private:
  // Calls one of Relic's signals on each relic held.
  template <typename Handler, typename... Args>
  void Signal(Handler handler, Args&... args) {
    for (RelicIndex index = 0; index < kRelicCount; ++index) {
      if (stacks_[index] > 0) (AllRelics()[index]->*handler)(*this, stacks_[index], args...);
    }
  }

  void PlayAlly(Fighter& ally, Fighter& foe);
  void PlayFoe(Fighter& foe);
  std::optional<Hit> Attack(Fighter& attacker, Fighter& target);
  Fighter& RollTarget(const Fighter& foe);
  bool RollChance(std::string_view purpose, int64_t percent, const Fighter& roller,
                  const Fighter& opponent);
  void SkipTheFallen();
  std::optional<BattleResult> Result() const;
  void End(BattleResult result);

  Field& field_;
  const Stacks& stacks_;
  const v1::Profile& profile_;
  Context& context_;
};

}  // namespace scoresheet::relics
