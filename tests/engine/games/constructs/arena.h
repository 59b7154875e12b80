// A duel with round numbers, so that a test can work out every value from the rules.

#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "engine/games/constructs/constructs.h"
#include "engine/games/constructs/skills.h"
#include "scoresheet/constructs/v1/constructs.pb.h"
#include "tests/support/table.h"
#include "tests/support/testing.h"

namespace scoresheet::constructs {

inline std::string JsonList(const std::vector<std::string>& ids) {
  return ids.empty() ? "[]" : fmt::format(R"(["{}"])", fmt::join(ids, R"(",")"));
}

inline std::string CastJson(int construct, std::string_view skill, int target) {
  return fmt::format(R"({{"cast":{{"construct":{},"skill":"{}","target":{}}}}})", construct, skill,
                     target);
}

// Every construct has 1,000 life and 100 red, 200 green and 300 blue power, so a mean of 200.
// Construct N has speed 100 - 10 N. Every skill has speed 10, power 100%, percent 50, 2 turns, and
// no cooldown or spread. A construct that is given nothing to do heals the last of its team.
class Arena {
 public:
  struct Options {
    std::map<std::string, std::string> skills;   // Numbers that replace a skill's round ones.
    std::string profile = R"("turn_limit":50)";  // Fields beside `skills`.
    bool default_skills = false;
    int speed_step = 10;
    std::string seed = "arena";
  };
  struct Choice {
    int construct;
    std::string skill;
    int target = 0;
  };
  using Wardrobe = std::map<int, std::vector<std::string>>;

  explicit Arena(const Wardrobe& wears) : Arena(wears, Options()) {}
  Arena(const Wardrobe& wears, const Options& options)
      : table_(test::Must(test::Table::Start(
            Rules(), {SetupJson(wears, options), ProfileJson(options), options.seed}))) {
    EXPECT_OK(table_.Act(0, R"({"ready":{}})"));
    EXPECT_OK(table_.Act(1, R"({"ready":{}})"));
  }

  // Plays one turn.
  void Play(const std::vector<Choice>& choices = {}) {
    const v1::State before = state();
    for (const Choice& choice : choices) ASSERT_OK(Try(choice));
    for (int construct = 0; construct < 6; ++construct) {
      if (state().duel_turn() != before.duel_turn()) return;
      Try({construct, "heal", construct < 3 ? 2 : 5}).IgnoreError();  // It may have chosen.
    }
  }

  absl::Status Try(const Choice& choice) {
    return table_.Act(choice.construct / 3,
                      CastJson(choice.construct, choice.skill, choice.target));
  }

  test::Table& table() { return table_; }
  v1::State state() const { return table_.View<v1::State>(); }
  v1::ConstructState operator[](int number) const {
    return state().teams(number / 3).constructs(number % 3);
  }
  int Life(int number) const { return (*this)[number].life(); }

  // Who cast in the last turn, in order.
  std::vector<int64_t> Casters() const {
    std::vector<int64_t> casters;
    for (const Effect& cast : table_.Effects("cast")) casters.push_back(cast.Number("caster"));
    return casters;
  }

  // Plays on until the construct casts, and returns how many turns it lost, the last one included.
  int TurnsLost(int construct) {
    int lost = 0;
    for (; lost < 10 && std::ranges::count(Casters(), construct) == 0; ++lost) Play();
    return lost;
  }

 private:
  static std::string SetupJson(Wardrobe wears, const Options& options) {
    std::vector<std::string> constructs;
    for (int number = 0; number < 6; ++number) {
      wears[number].emplace_back("heal");
      constructs.push_back(
          fmt::format(R"({{"life":1000,"speed":{},"red":100,"green":200,"blue":300,"wears":{}}})",
                      100 - options.speed_step * number, JsonList(wears[number])));
    }
    const auto half = constructs.begin() + 3;
    return fmt::format(R"({{"teams":[{{"constructs":[{}]}},{{"constructs":[{}]}}]}})",
                       fmt::join(constructs.begin(), half, ","),
                       fmt::join(half, constructs.end(), ","));
  }

  static std::string ProfileJson(Options options) {
    std::vector<std::string> skills;
    for (size_t number = 0; number < kSkills && !options.default_skills; ++number) {
      const std::string id(SkillAt(number).id);
      options.skills.try_emplace(
          id, R"("speed":10,"cooldown":0,"power":100,"spread":0,"percent":50,"turns":2)");
      skills.push_back(fmt::format(R"("{}":{{{}}})", id, options.skills[id]));
    }
    return fmt::format(R"({{"skill_slots":6,"spec_slots":6,"skills":{{{}}},{}}})",
                       fmt::join(skills, ","), options.profile);
  }

  test::Table table_;
};

}  // namespace scoresheet::constructs
