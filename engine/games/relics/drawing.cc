#include "engine/games/relics/drawing.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "engine/games/relics/effects.h"

namespace scoresheet::relics {
namespace {

std::string Heading(const v1::State& state) {
  switch (state.phase()) {
    case v1::PHASE_BATTLE:
      return fmt::format("Battle {}, {} played", state.battle(),
                         Counted(state.battle_turn(), "turn"));
    case v1::PHASE_WON:
      return fmt::format("The run is won, after {}", Counted(state.battle(), "battle"));
    case v1::PHASE_LOST:
      return fmt::format("The run is lost, on turn {} of battle {}", state.battle_turn(),
                         state.battle());
    default:
      return fmt::format("In camp before battle {}", state.battle() + 1);
  }
}

// Rounds up, so that only the fallen have an empty bar.
std::string HealthBar(const v1::FighterState& fighter) {
  constexpr int64_t kCells = 20;
  const int64_t max_hp = std::max(fighter.max_hp(), 1);
  const int64_t filled = (fighter.hp() * kCells + max_hp - 1) / max_hp;
  std::string bar;
  for (int64_t cell = 0; cell < kCells; ++cell) bar += cell < filled ? "█" : "░";
  return bar;
}

std::string Condition(const v1::FighterState& fighter, const v1::State& state) {
  if (fighter.hp() == 0) return "fallen";
  std::string text = fmt::format("atk {:<3} def {}", fighter.atk(), fighter.def());
  if (fighter.shield() > 0) text += fmt::format(", shield {}", fighter.shield());
  if (fighter.mitigation_percent() > 0) {
    text += fmt::format(", mitigation {}%", fighter.mitigation_percent());
  }
  if (fighter.prism_ready_at_turn() > state.battle_turn() + 1) {
    text += fmt::format(", Prism at turn {}", fighter.prism_ready_at_turn());
  }
  return text;
}

std::string DrawFighters(const v1::State& state) {
  size_t id_width = 0;
  size_t hp_width = 0;
  for (const auto* side : {&state.party(), &state.foes()}) {
    for (const v1::FighterState& fighter : *side) {
      id_width = std::max(id_width, fighter.id().size());
      hp_width = std::max(hp_width, fmt::formatted_size("{}", fighter.max_hp()));
    }
  }

  std::string text;
  const auto draw = [&](std::string_view title, const auto& side) {
    text += fmt::format("{}\n", title);
    for (const v1::FighterState& fighter : side) {
      text += fmt::format("{} {:<{}}  {} {:>{}}/{:<{}}  {}\n",
                          fighter.id() == state.next_to_act() ? '>' : ' ', fighter.id(), id_width,
                          HealthBar(fighter), fighter.hp(), hp_width, fighter.max_hp(), hp_width,
                          Condition(fighter, state));
    }
  };
  draw("Party", state.party());
  if (state.phase() != v1::PHASE_CAMP) draw("Foes", state.foes());
  return text;
}

std::string ListLine(std::string_view title, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("{}: {}\n", title, fmt::join(items, ", "));
}

}  // namespace

std::string DrawRun(const v1::State& state) {
  std::vector<std::string> held;
  for (const v1::HeldRelic& relic : state.relics()) {
    held.push_back(fmt::format("{} x{}", RelicName(relic.id()), relic.stacks()));
  }
  std::vector<std::string> offers;
  for (const std::string& id : state.offers()) offers.emplace_back(RelicName(id));
  return Heading(state) + "\n" + DrawFighters(state) + ListLine("Relics", held) +
         ListLine("On offer", offers);
}

}  // namespace scoresheet::relics
