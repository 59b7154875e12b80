#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "engine/games/constructs/fighter.h"

namespace scoresheet::constructs {

// An effect on one construct. All that happens in a duel is public. It belongs to the seat of the
// detail `caster` or `by`, or else to that construct's.
Effect DuelEffect(std::string_view kind, std::string_view source, uint32_t construct, int64_t value,
                  std::vector<Detail> details);

// Carries out skills' rows and statuses for one turn. It knows no skill by name.
class Combat {
 public:
  Combat(Fighters& fighters, int32_t turn, const Profile& profile, Context& context)
      : fighters_(fighters), turn_(turn), profile_(profile), context_(context) {}

  // Carries out and clears the caster's order, which has come up at this `speed`.
  void Cast(uint32_t caster, int64_t speed);

  // Wounds, drains and regeneration act, and then every status ages.
  void EndTurn();

 private:
  // A skill on its way from one construct to another.
  struct Blow {
    Item skill;
    uint32_t caster;  // Whose power it has.
    uint32_t target;
    uint32_t owner;  // Who gets the credit: the caster, or the construct that reflected it.

    std::string_view id() const { return skill->skill().id; }
  };

  // Casting.
  Blow Redirect(Blow blow);
  void Land(const Blow& blow);
  void Perform(const Blow& blow, const Step& step, const SkillNumbers& numbers);
  void PerformHybridRule(const Blow& blow);
  void Retaliate(const Blow& blow);
  int32_t DamageOf(uint32_t caster, Colour colour, int32_t power) const;
  int32_t Vary(const Blow& blow, int32_t damage, int32_t spread);

  // Life and statuses.
  int32_t Hurt(const Blow& blow, int64_t damage, Colour colour);  // Returns the life lost.
  void Mend(const Blow& blow, int64_t healing);
  int32_t LoseLife(const Blow& blow, int32_t amount, Colour colour);
  void GainLife(const Blow& blow, int32_t amount);
  void Absorb(uint32_t construct, int32_t life_lost);
  void Afflict(const Blow& blow, Status status);
  void Strip(uint32_t construct, std::string_view reason,
             const std::function<bool(const Status&)>& ends);

  Fighters& fighters_;
  int32_t turn_;
  const Profile& profile_;
  Context& context_;
};

}  // namespace scoresheet::constructs
