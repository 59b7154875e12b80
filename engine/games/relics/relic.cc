#include "engine/games/relics/relic.h"

#include "engine/games/relics/battle.h"

namespace scoresheet::relics {

Effect Relic::Acted(int64_t stacks, const Fighter& target, int64_t value,
                    std::initializer_list<Detail> details) const {
  Effect effect{.kind = effect_kind::kRelic,
                .source = std::string(info().id),
                .target = target.id,
                .value = value,
                .details = {{"stacks", stacks}}};
  effect.details.insert(effect.details.end(), details);
  return effect;
}

void Relic::Strike(Battle& battle, int64_t stacks, Fighter& foe, int64_t damage) const {
  battle.Emit([&] { return Acted(stacks, foe, damage); });
  battle.Hurt(foe, {.source = info().id, .raw = damage, .damage = damage});
}

const std::array<const Relic*, kRelicCount>& AllRelics() {
  static const std::array kRelics = {&ThreadbareCloak(), &GuardianCharm(), &EchoBell(),
                                     &VengefulPendant(), &EmberStone(),    &SafeguardPrism()};
  return kRelics;
}

std::optional<RelicIndex> FindRelic(std::string_view id) {
  for (RelicIndex index = 0; index < kRelicCount; ++index) {
    if (AllRelics()[index]->info().id == id) return index;
  }
  return std::nullopt;
}

}  // namespace scoresheet::relics
