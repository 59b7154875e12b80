// Whole runs: offers, setups, secrets, words, conformance and balance.

#include <map>
#include <set>

#include "engine/core/conformance.h"
#include "engine/core/json.h"
#include "engine/core/playout.h"
#include "tests/engine/games/relics/arena.h"

namespace scoresheet::relics {
namespace {

using test::Must;
using test::Table;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr char kOneOfEach[] = R"({"relics":{"safeguard_prism":1,"threadbare_cloak":1,
    "guardian_charm":1,"vengeful_pendant":1,"ember_stone":1,"echo_bell":1}})";

// Ada has won the first of two battles, at the cost of 250 HP.
Arena InCamp() {
  Arena arena({.foes = R"({"id":"imp","max_hp":200,"atk":250})", .battles = 2});
  arena.Step(3);
  return arena;
}

std::string Pick(std::string_view relic) {
  return fmt::format(R"({{"pick_relic":{{"relic":"{}"}}}})", relic);
}

// Bots play a run to its end. `after_action` sees the table after each action.
bool BotsWin(const std::string& setup, int seed, Playout::Style style, const auto& after_action) {
  const std::string text = fmt::format("balance {}", seed);
  Table table = Must(Table::Start(Rules(), {.setup = setup, .seed = text}));
  Playout bots(table.fold(), Sha256({"bots for ", text}), style);
  after_action(table);
  while (const auto action = bots.Next(table.fold())) {
    if (!table.Send(*action).ok()) throw std::runtime_error("a legal action was refused");
    after_action(table);
  }
  return !table.fold().outcome().value().winners.empty();
}

TEST(Camp, AWonBattleOffersThreeRelicsOfWhichOneMayBeTaken) {
  Arena arena = InCamp();
  const auto offers = arena.State().offers();
  EXPECT_EQ(std::set<std::string>(offers.begin(), offers.end()).size(), 3);
  EXPECT_EQ(arena.Effects("offered").size(), 3);
  EXPECT_REFUSED(arena.Act(0, Pick("spoon")), ILLEGAL_EVENT, "not among the relics on offer");

  EXPECT_EQ(arena.Play(Pick(offers[1])).Effects("gained").at(0).ToString(),
            "gained " + offers[1] + " -> seat 0 1 seat=0 stage=1 stacks=1");
  EXPECT_EQ(arena.State().relics(0).id(), offers[1]);
  EXPECT_REFUSED(arena.Act(0, Pick(offers[0])), ILLEGAL_EVENT, "no relic is on offer");
}

TEST(Camp, OnlyOfferedRelicsCanBeTakenAndTheyStack) {
  int taken = 0;
  for (const auto& entry : Rules().Catalogue(*Rules().info().default_profile, 1)) {
    Arena arena({.relics = fmt::format(R"("{}":4)", entry.id()),
                 .foes = R"({"id":"imp","max_hp":1})",
                 .battles = 2});
    if (!arena.Step().Act(0, Pick(entry.id())).ok()) continue;
    ++taken;
    EXPECT_EQ(arena.State().relics(0).stacks(), 5);
  }
  EXPECT_EQ(taken, 3);
}

TEST(Camp, StartingABattleDeclinesTheOffersAndHpCarriesOver) {
  Arena arena = InCamp();
  const v1::State state = arena.Play(kStartBattle).State();
  EXPECT_THAT(state.offers(), IsEmpty());
  EXPECT_THAT(state.relics(), IsEmpty());
  EXPECT_EQ(state.party(0).hp(), 750);
  EXPECT_EQ(state.battle_turn(), 0);
}

TEST(Camp, TheLastBattleWinsTheRunAndOffersNothing) {
  Arena arena = InCamp();
  EXPECT_THAT(arena.Play(kStartBattle).Step(3).fold().outcome().value().winners, ElementsAre(0));
  EXPECT_THAT(arena.Effects("offered"), IsEmpty());
}

TEST(Camp, ActionsOutOfPlaceAreRefused) {
  EXPECT_REFUSED(InCamp().Act(0, kStep), ILLEGAL_EVENT, "no battle is being fought");
  EXPECT_REFUSED(InCamp().Act(0, "{}"), INVALID_REQUEST, "start_battle, step or pick_relic");
  EXPECT_REFUSED(Arena({}).Act(0, kStartBattle), ILLEGAL_EVENT, "still being fought");
}

TEST(Setups, RelicsHeldAtTheStartAreGainedAtStageZero) {
  const Table table = Must(Table::Start(Rules(), {.setup = R"({"relics":{"echo_bell":3}})"}));
  ASSERT_EQ(table.Effects().size(), 1);
  EXPECT_EQ(table.Effects()[0].ToString(), "gained echo_bell -> seat 0 3 seat=0 stage=0 stacks=3");
}

TEST(Setups, MistakesAreRefusedWithTheirPlace) {
  const std::map<std::string, std::string> cases = {
      {R"({"party":[{"id":"a"}]})", "setup.party[0].max_hp: 0 is outside"},
      {R"({"party":[{"id":"a","max_hp":5,"hp":6}]})", "setup.party[0].hp: 6 is outside"},
      {R"({"party":[{"id":"a","max_hp":5,"def":-100}]})", "setup.party[0].def"},
      {R"({"party":[{"id":"a","max_hp":5,"dodge_percent":101}]})", "[0].dodge_percent"},
      {R"({"party":[{"id":"a","max_hp":5,"hp":0}]})", "setup.party: at least one"},
      {R"({"party":[{"max_hp":5}]})", "setup.party[0].id"},
      {R"({"party":[{"id":"\u001b[2J","max_hp":5}]})", "control characters"},
      {R"({"party":[{"id":"\u009b2J","max_hp":5}]})", "control characters"},
      {Lineup{.foes = AdaAt(5)}.Json(), "setup.battles[0].foes[0].id: another fighter"},
      {R"({"battles":[{}]})", "setup.battles[0].foes: at least one"},
      {R"({"relics":{"spoon":1}})", R"(no relic "spoon")"},
      {R"({"relics":{"echo_bell":-1}})", "setup.relics.echo_bell: -1 is outside"},
  };
  for (const auto& [setup, message] : cases) {
    EXPECT_REFUSED(Table::Start(Rules(), {.setup = setup}), INVALID_REQUEST, message) << setup;
  }
  EXPECT_REFUSED(Table::Start(Rules(), {.setup = Lineup{.foes = Mob(33, 1)}.Json()}),
                 LIMIT_EXCEEDED, "setup.battles[0].foes");
}

TEST(Setups, DrawnFoesGiveWayToThePartysIds) {
  const Table table = Must(Table::Start(Rules(), {.setup = R"({"party":[{"id":"ogre","max_hp":1},
      {"id":"troll","max_hp":1},{"id":"golem","max_hp":1}]})"}));
  EXPECT_THAT(table.View<v1::State>().battles_to_come(2).foes(0).id(), testing::EndsWith("_2"));
}

TEST(Profiles, NumbersThatWouldBreakARuleAreRefused) {
  for (const char* profile :
       {R"({"safeguard_prism":{"stacks_per_extra_turn":0}})",
        R"({"safeguard_prism":{"mitigation_percent":-100}})", R"({"relics_offered":7})",
        R"({"max_battle_turns":0})", R"({"echo_bell":{"damage_percent":1001}})"}) {
    EXPECT_REFUSED(Table::Start(Rules(), {.profile = profile}), INVALID_PROFILE, "outside");
  }
}

TEST(Views, OnlyAnAuditorSeesTheBattlesToCome) {
  const Arena last({.battles = 1});
  const Arena first_of_three({.battles = 3});
  for (const Viewer viewer : {Viewer::InSeat(0), Viewer::Spectator()}) {
    EXPECT_EQ(ToJson(first_of_three.View<v1::State>(viewer)), ToJson(last.View<v1::State>(viewer)));
  }
  EXPECT_EQ(first_of_three.State().battles_to_come_size(), 2);
  EXPECT_FALSE(Rules().info().public_setup);
}

TEST(Words, TheCatalogueGivesTheRealNumbersForTheStacks) {
  std::map<std::string, std::string> text;
  for (const auto& entry : Rules().Catalogue(*Rules().info().default_profile, 5)) {
    text[entry.id()] = entry.description();
  }
  EXPECT_EQ(text.size(), 6);
  EXPECT_THAT(text["threadbare_cloak"], HasSubstr("15% of max HP"));
  EXPECT_THAT(text["guardian_charm"], HasSubstr("100% of its def"));
  EXPECT_THAT(text["vengeful_pendant"], HasSubstr("75% of the damage"));
  EXPECT_THAT(text["ember_stone"], HasSubstr("25% of max HP takes 250%"));
  EXPECT_THAT(text["echo_bell"], HasSubstr("75% of its damage"));
  EXPECT_THAT(text["safeguard_prism"], HasSubstr("shield of 75% of max HP, and 60% mitigation"));
  EXPECT_THAT(text["safeguard_prism"],
              HasSubstr("cooldown of 5 turns, plus 1 turn for every 5 stacks: 6 turns"));
}

TEST(Words, TheDrawingShowsHealthBuffsAndWhoActsNext) {
  EXPECT_EQ(Rules().Draw(Arena({.relics = R"("safeguard_prism":1)"}).Step(4).State()),
            "Battle 1, 4 turns played\n"
            "Party\n"
            "> ada   ██████████░░░░░░░░░░  500/1000  atk 100 def 0, shield 150, mitigation 12%, "
            "Prism at turn 9\n"
            "Foes\n"
            "  ogre  ████████████████████ 4800/5000  atk 250 def 0\n"
            "Relics: Safeguard Prism x1\n");
}

// HP and shields as the effects alone tell them.
class Ledger {
 public:
  void Check(const Table& table) {
    const auto state = table.View<v1::State>();
    if (table.log().empty()) Open(state.party());
    if (!table.Effects("battle_started").empty()) Open(state.foes());
    for (const Effect& effect : table.Effects()) Enter(effect);
    for (const auto* side : {&state.party(), &state.foes()}) {
      for (const v1::FighterState& fighter : *side) {
        EXPECT_EQ(hp_[fighter.id()], fighter.hp());
        EXPECT_EQ(shield_[fighter.id()], fighter.shield());
      }
    }
  }

 private:
  void Open(const auto& side) {
    for (const v1::FighterState& fighter : side) hp_[fighter.id()] = fighter.max_hp();
  }

  void Enter(const Effect& effect) {
    EXPECT_THAT(Rules().Describe(effect), Not(effect.ToString())) << "it has no sentence";
    if (effect.kind == "damage") {
      EXPECT_EQ(effect.value,
                effect.Number("absorbed") + effect.Number("hp_lost") + effect.Number("overkill"));
      EXPECT_EQ(effect.Number("raw"), effect.Number("mitigated") + effect.value);
      hp_[effect.target] -= effect.Number("hp_lost");
      shield_[effect.target] -= effect.Number("absorbed");
    } else if (effect.kind == "shield_expired") {
      shield_[effect.target] -= effect.value;
    } else if (effect.kind == "relic_effect" &&
               (effect.source == "safeguard_prism" || effect.source == "threadbare_cloak")) {
      shield_[effect.target] += effect.value;
    }
  }

  std::map<std::string, int64_t> hp_;
  std::map<std::string, int64_t> shield_;
};

TEST(Runs, EffectsAddUpToEveryChangeInHpAndShields) {
  for (int seed = 0; seed < 30 && !HasFailure(); ++seed) {
    Ledger ledger;
    BotsWin(kOneOfEach, seed, Playout::Style::kRandom,
            [&](const Table& table) { ledger.Check(table); });
  }
}

TEST(Runs, Conform) {
  EXPECT_OK(CheckConformance(Rules(), {.matches = 4}));
  EXPECT_OK(CheckConformance(
      Rules(), {.setup = kOneOfEach,
                .swaps = {R"({"safeguard_prism":{"threshold_percent":100,"cooldown_turns":0}})",
                          R"({"relics_offered":6,"crit_multiplier":3})", R"({"relics_offered":0})",
                          R"({"max_battle_turns":12})"},
                .matches = 4}));
}

constexpr int kBalanceRuns = 1000;

// Also prints the figure, for the table in docs/reference/games/relics.md.
int Wins(const std::string& setup, Playout::Style style = Playout::Style::kSensible) {
  int wins = 0;
  for (int seed = 0; seed < kBalanceRuns; ++seed) {
    if (BotsWin(setup, seed, style, [](const Table& /*table*/) {})) ++wins;
  }
  fmt::print("{} of {} won by {} play from {}\n", wins, kBalanceRuns,
             style == Playout::Style::kRandom ? "random" : "bot", setup);
  return wins;
}

TEST(Balance, BotsWinThirtyToSeventyPercentOfDrawnRunsAndBeatRandomPlay) {
  const int wins = Wins("{}");
  EXPECT_GE(wins, kBalanceRuns * 30 / 100);
  EXPECT_LE(wins, kBalanceRuns * 70 / 100);
  EXPECT_GT(wins, 2 * Wins("{}", Playout::Style::kRandom));
}

TEST(Balance, OneStackOfAnyRelicWinsAtLeastFiveMoreRunsInAHundred) {
  const int without = Wins("{}");
  for (const auto& relic : Rules().Catalogue(*Rules().info().default_profile, 1)) {
    const int with = Wins(fmt::format(R"({{"relics":{{"{}":1}}}})", relic.id()));
    EXPECT_GE(with - without, kBalanceRuns * 5 / 100) << relic.id();
  }
}

}  // namespace
}  // namespace scoresheet::relics
