// The state for a terminal.

#include <fmt/core.h>

#include "engine/games/constructs/text.h"

namespace scoresheet::constructs {
namespace {

// A labelled list, wrapped under itself. An empty one takes no room.
std::string DrawList(std::string_view label, const std::vector<std::string>& entries) {
  constexpr size_t kWidth = 80;
  if (entries.empty()) return "";
  std::string text;
  std::string line = fmt::format("     {:<7}{}", label, entries.front());
  for (size_t i = 1; i < entries.size(); ++i) {
    if (line.size() + entries[i].size() + 3 > kWidth) {
      text += line + ",\n";
      line = fmt::format("{:12}{}", "", entries[i]);
    } else {
      line += ", " + entries[i];
    }
  }
  return text + line + "\n";
}

std::string DrawPiles(std::string_view label,
                      const google::protobuf::RepeatedPtrField<v1::Pile>& piles) {
  std::vector<std::string> entries;
  for (const v1::Pile& pile : piles) {
    entries.push_back(fmt::format("{} {}", pile.count(), ItemName(pile.item())));
  }
  return DrawList(label, entries);
}

std::string DrawLifeBar(int64_t life, int64_t max_life) {
  constexpr int64_t kCells = 16;
  const int64_t full = max_life > 0 ? (life * kCells + max_life - 1) / max_life : 0;
  return fmt::format("[{:.<{}}]", std::string(std::clamp<int64_t>(full, 0, kCells), '#'), kCells);
}

std::string DrawConstruct(const v1::ConstructState& construct) {
  const v1::ByColour& power = construct.power();
  std::string text = fmt::format(
      "  {}  {} {:>4}/{:<4} speed {:<4} R {:<3} G {:<3} B {:<3}  {}\n", construct.number(),
      DrawLifeBar(construct.life(), construct.max_life()), construct.life(), construct.max_life(),
      construct.speed(), power.red(), power.green(), power.blue(),
      construct.life() > 0 ? ClassTitle(construct.class_name()) : "fallen");
  if (construct.life() == 0) return text;

  std::vector<std::string> skills;
  for (const v1::SkillState& skill : construct.skills()) {
    skills.emplace_back(ItemName(skill.item()));
    if (skill.cooldown() > 0) skills.back() += fmt::format(" (in {})", skill.cooldown());
  }
  std::vector<std::string> specs;
  for (const std::string& spec : construct.specs()) specs.emplace_back(ItemName(spec));
  std::vector<std::string> statuses;
  for (const v1::StatusState& status : construct.statuses()) {
    statuses.push_back(fmt::format("{}{} ({}, {})", status.status(),
                                   status.amount() != 0 ? fmt::format(" {}", status.amount()) : "",
                                   ItemName(status.skill()), Counted(status.turns(), "turn")));
  }
  text += DrawList("skills", skills) + DrawList("specs", specs) + DrawList("status", statuses);
  if (construct.has_choice()) {
    const v1::Cast& choice = construct.choice();
    text += fmt::format("     chose  {}{}\n", ItemName(choice.skill()),
                        choice.has_target() ? fmt::format(" on {}", choice.target()) : "");
  }
  return text;
}

std::string DrawHeading(const v1::State& state) {
  if (state.has_winner())
    return fmt::format("Seat {} wins in round {}\n", state.winner(), state.round());
  if (state.phase() == v1::PHASE_WORKSHOP)
    return fmt::format("Round {}: workshop\n", state.round());
  return fmt::format("Round {}: duel, turn {}\n", state.round(), state.duel_turn());
}

}  // namespace

std::string DrawState(const v1::State& state) {
  std::string text = DrawHeading(state);
  int seat = 0;
  for (const v1::TeamState& team : state.teams()) {
    const v1::ByColour& colours = team.colours();
    text +=
        fmt::format("\nSeat {}: {} ({} red, {} green, {} blue), {} won{}\n", seat++,
                    ClassTitle(team.class_name()), colours.red(), colours.green(), colours.blue(),
                    Counted(team.wins(), "duel"), team.ready() ? ", ready" : "");
    for (const v1::ConstructState& construct : team.constructs()) text += DrawConstruct(construct);
    if (team.has_bench() && state.phase() == v1::PHASE_WORKSHOP) {
      text += fmt::format("  Bench, with {}\n", Counted(team.bench().coins(), "coin"));
      text += DrawPiles("stash", team.bench().stash()) + DrawPiles("shop", team.bench().shop());
    }
  }
  return text;
}

}  // namespace scoresheet::constructs
