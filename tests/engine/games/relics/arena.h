#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "engine/games/relics/relics.h"
#include "scoresheet/relics/v1/relics.pb.h"
#include "tests/support/table.h"
#include "tests/support/testing.h"

namespace scoresheet::relics {

inline constexpr char kStartBattle[] = R"({"start_battle":{}})";
inline constexpr char kStep[] = R"({"step":{}})";

// A setup in pieces of JSON: the inside of each list, and of the map of relics.
struct Lineup {
  std::string party = R"({"id":"ada","max_hp":1000,"atk":100})";
  std::string relics;
  std::string foes = R"({"id":"ogre","max_hp":5000,"atk":250})";
  int battles = 1;  // Each against the same foes.
  std::string profile = "{}";

  std::string Json() const {
    std::string list;
    for (int i = 0; i < battles; ++i) list += fmt::format(R"(,{{"foes":[{}]}})", foes);
    return fmt::format(R"({{"party":[{}],"relics":{{{}}},"battles":[{}]}})", party, relics,
                       list.substr(1));
  }
};

// Ada, with `hp` of her 1,000.
inline std::string AdaAt(int hp) {
  return fmt::format(R"({{"id":"ada","max_hp":1000,"hp":{},"atk":100}})", hp);
}

// Foes that outlast any test, so that a lone ally is hit on `count` battle turns in a row.
inline std::string Mob(int count, int atk) {
  std::string list;
  for (int i = 0; i < count; ++i) {
    list += fmt::format(R"(,{{"id":"rat_{}","max_hp":1000000,"atk":{}}})", i, atk);
  }
  return list.substr(1);
}

// A run whose first battle has just begun.
class Arena : public test::Table {
 public:
  explicit Arena(const Lineup& lineup)
      : Table(test::Must(Start(Rules(), {.setup = lineup.Json(), .profile = lineup.profile}))) {
    Play(kStartBattle);
  }

  // A refusal fails the test.
  Arena& Play(std::string_view action) {
    if (const absl::Status status = Act(0, action); !status.ok()) {
      throw std::runtime_error(status.ToString());
    }
    return *this;
  }

  Arena& Step(int turns = 1) {
    for (int i = 0; i < turns; ++i) Play(kStep);
    return *this;
  }

  v1::State State() const { return View<v1::State>(); }
  v1::FighterState Ally(int place = 0) const { return State().party().at(place); }
  v1::FighterState Foe(int place = 0) const { return State().foes().at(place); }

  // The last action's effects of one kind, each as "source target value".
  std::vector<std::string> Brief(std::string_view kind = effect_kind::kRelic) const {
    std::vector<std::string> lines;
    for (const Effect& effect : Effects(kind)) {
      lines.push_back(fmt::format("{} {} {}", effect.source, effect.target, effect.value));
    }
    return lines;
  }
};

}  // namespace scoresheet::relics
