#include "engine/games/relics/bot.h"

#include <algorithm>

#include "scoresheet/relics/v1/relics.pb.h"

namespace scoresheet::relics {
namespace {

// The harm that `foe` does in a round, for each attack that the party needs to kill it.
int64_t Urgency(const v1::FighterState& foe, const v1::State& state) {
  int64_t party_atk = 0;
  int64_t allies = 0;
  for (const v1::FighterState& ally : state.party()) {
    if (ally.hp() == 0) continue;
    party_atk += ally.atk();
    ++allies;
  }
  const int64_t resistance = std::max<int64_t>(allies, 1) * (100 + foe.def());
  const int64_t damage = std::max<int64_t>(1, party_atk * (100 - foe.dodge_percent()) / resistance);
  const int64_t attacks = (foe.hp() + damage - 1) / damage;
  return int64_t{foe.atk()} * (100 + foe.crit_percent()) / attacks;
}

std::string_view MostUrgentFoe(const v1::State& state) {
  std::string_view id;
  int64_t highest = -1;
  for (const v1::FighterState& foe : state.foes()) {
    if (foe.hp() == 0) continue;
    if (const int64_t urgency = Urgency(foe, state); urgency > highest) {
      highest = urgency;
      id = foe.id();
    }
  }
  return id;
}

}  // namespace

size_t Tactician::Choose(const Message& view, std::span<const MessagePtr> legal, Random& random) {
  if (legal.size() == 1) return 0;
  const auto& state = As<v1::State>(view);
  v1::Action wanted;
  if (state.offers().empty()) {
    wanted.mutable_step()->set_target(std::string(MostUrgentFoe(state)));
  } else {
    wanted.mutable_pick_relic()->set_relic(state.offers(random.Below("pick", state.offers_size())));
  }
  for (size_t choice = 0; choice < legal.size(); ++choice) {
    const auto& action = As<v1::Action>(*legal[choice]);
    if (action.step().target() == wanted.step().target() &&
        action.pick_relic().relic() == wanted.pick_relic().relic()) {
      return choice;
    }
  }
  return 0;
}

}  // namespace scoresheet::relics
