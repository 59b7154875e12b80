#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/games/runes/describe.h"
#include "engine/games/runes/grid.h"
#include "engine/games/runes/rune.h"

namespace scoresheet::runes {
namespace {

std::string_view Headline(v1::Phase phase) {
  if (phase == v1::PHASE_SHOPPING) return ", cleared";
  if (phase == v1::PHASE_WON) return ", won";
  return phase == v1::PHASE_LOST ? ", lost" : "";
}

std::string DrawRunes(const v1::State& state) {
  std::string line;
  for (const RuneFacts& facts : kRunes) {
    const auto copies = std::count(state.runes().begin(), state.runes().end(), facts.id);
    if (copies == 0) continue;
    line.append(line.empty() ? "" : ", ").append(facts.name);
    if (copies > 1) line += fmt::format(" x{}", copies);
    if (facts.rune == Rune::kUndying) line += fmt::format(" ({})", state.undying_reveal_count());
    if (facts.rune == Rune::kSecondChance && state.second_chance_used()) line += " (spent)";
  }
  return fmt::format("Runes {}/{}  {}\n", state.runes_size(), state.slots(),
                     line.empty() ? "none" : line);
}

// Three characters. `damage` is 0 unless the viewer knows of a monster here.
std::string DrawTile(char mark, int32_t damage) {
  if (mark == kMonsterMark) return fmt::format("*{}*", damage);
  if (damage > 0) return fmt::format("{}{})", mark == kFlagMark ? kFlagMark : '(', damage);
  return {' ', mark == '0' ? '.' : mark, ' '};
}

std::string DrawBoard(const v1::State& state) {
  std::map<std::pair<size_t, size_t>, int32_t> damage;
  for (const v1::Monster& monster : state.monsters()) {
    damage[{monster.row(), monster.col()}] = monster.damage();
  }
  const size_t columns = state.board().empty() ? 0 : state.board(0).size();
  const std::string edge = fmt::format("   +{:-<{}}+\n", "", 3 * columns);

  std::string text = "   ";
  for (size_t column = 0; column < columns; ++column) text += fmt::format("{:>3}", column);
  text += "\n" + edge;
  for (int row = 0; row < state.board_size(); ++row) {
    text += fmt::format("{:>2} |", row);
    for (size_t column = 0; column < state.board(row).size(); ++column) {
      text += DrawTile(state.board(row)[column], damage[{row, column}]);
    }
    text += "|\n";
  }
  return text + edge + "   # closed   F flag   *4* open monster   (4) hidden monster\n";
}

std::string DrawShop(const v1::Shop& shop) {
  std::string text = shop.rune_bought() ? "\nShop (this visit's rune is bought)\n" : "\nShop\n";
  const auto add = [&](std::string_view item, int32_t price) {
    text += fmt::format("  {:<14}{:>5} gold\n", item, price);
  };
  for (const v1::Shop::Offer& offer : shop.offers()) add(RuneName(offer.rune()), offer.price());
  add("potion", shop.potion_price());
  add("shield", shop.shield_price());
  add("reroll", shop.reroll_price());
  return text;
}

}  // namespace

std::string DrawRun(const v1::State& state) {
  return fmt::format("Floor {}{}   Lives {}/{}   Shields {}   Gold {}\n{}\n{}{}", state.floor(),
                     Headline(state.phase()), state.lives(), state.max_lives(), state.shields(),
                     state.gold(), DrawRunes(state), DrawBoard(state),
                     state.has_shop() ? DrawShop(state.shop()) : "");
}

}  // namespace scoresheet::runes
