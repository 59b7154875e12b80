// What the rest of Scoresheet asks of the game: conformance, secrecy, words, drawings and bots.

#include <set>

#include "engine/core/conformance.h"
#include "engine/core/json.h"
#include "engine/core/playout.h"
#include "engine/games/runes/bot.h"
#include "tests/engine/games/runes/delve.h"

namespace scoresheet::runes {
namespace {

TEST(Conformance, HoldsOnTheDefaultDungeon) {
  EXPECT_OK(CheckConformance(Rules(), {.matches = 2, .max_turns = 60}));
}

TEST(Conformance, HoldsThroughShopsAndSwapsWithEveryRune) {
  EXPECT_OK(CheckConformance(
      Rules(),
      {.setup = R"({"lives":12,"gold":400,"boards":[["3..","..."]],"runes":["hardy","undying",
                    "shield-bearer","iron-skin","stone-skin","lucky-charm","second-chance"]})",
       .profile = R"({"dungeon":{"rows":{"limit":3},"columns":{"limit":3}},"undying":{"tiles":4}})",
       .swaps = {R"({"dungeon":{"rows":{"limit":2},"columns":{"limit":4}},"hardy":{"lives":3}})",
                 R"({"dungeon":{"rows":{"limit":1},"columns":{"limit":1}},"slots":1,
                     "hardy":{"lives":0},"shop":{"offers":7,"shield_cost":0,"reroll_cost":0}})",
                 R"({"dungeon":{"rows":{"limit":3},"columns":{"limit":2},"floors":4}})"},
       .max_turns = 80}));
}

// Everything that the game tells a viewer after an event.
std::string Told(const Delve& run, Viewer viewer) {
  const MessagePtr view = run.fold().game().View(viewer).value();
  std::string told = ToJson(*view) + Rules().Draw(*view);
  const std::vector<MessagePtr> legal = run.fold().LegalActions(0).value();
  for (const MessagePtr& action : legal) {
    told += ToJson(*action) + run.fold().game().Describe(0, CanonicalBytes(*action));
  }
  for (const Effect& effect : run.Effects()) {
    if (effect.audience.Includes(viewer)) told += effect.ToString() + Rules().Describe(effect);
  }
  return told;
}

TEST(Secrecy, RunsThatDifferOnlyInClosedTilesLookTheSame) {
  // The monsters differ in place, strength and number, and so do the floors to come.
  Delve one(R"({"runes":["stone-skin"],"boards":[["..2...","..5..1"]]})");
  Delve two(R"({"runes":["stone-skin"],"boards":[["..29.7","..18.."],["."]]})", "{}", "other");
  for (const char* action :
       {R"({"flag":{"col":3}})", R"({"reveal":{"col":3}})", R"({"reveal":{}})", R"({"reveal":{}})",
        R"({"reveal":{"col":2}})", R"({"flag":{"row":1,"col":5}})", R"({"next_floor":{}})",
        R"({"reveal":{"row":2}})", R"({"reroll":{}})", R"({"unequip":{"rune":"stone-skin"}})"}) {
    SCOPED_TRACE(action);
    EXPECT_EQ(Told(one, Viewer::InSeat(0)), Told(two, Viewer::InSeat(0)));
    EXPECT_EQ(Told(one, Viewer::Spectator()), Told(two, Viewer::Spectator()));
    EXPECT_NE(Told(one, Viewer::Auditor()), Told(two, Viewer::Auditor()));
    EXPECT_EQ(one.Act(0, action), two.Act(0, action));
  }
  EXPECT_EQ(one.fold().turn(), 5);
  EXPECT_FALSE(Rules().info().public_setup);
}

TEST(Words, TheDrawingShowsAnAuditorWhatIsHidden) {
  Delve run(R"({"runes":["hardy","hardy","undying"],"boards":[["..2.","..37"]]})");
  ASSERT_OK(run.Reveal(0, 0));
  ASSERT_OK(run.Reveal(0, 2));
  ASSERT_OK(run.Flag(0, 3));
  EXPECT_EQ(Rules().Draw(run.View<v1::State>()), R"(Floor 1   Lives 3/5   Shields 0   Gold 4
Runes 3/3  Hardy x2, Undying (5)

     0  1  2  3
   +------------+
 0 | .  2 *2* F |
 1 | .  2 (3)(7)|
   +------------+
   # closed   F flag   *4* open monster   (4) hidden monster
)");
}

TEST(Words, TheCatalogueUsesTheProfileAndTheStackCount) {
  const Delve run("{}", R"({"stone_skin":{"reduction":2,"cost":45}})");
  const auto entries = Rules().Catalogue(run.fold().profile(), 3);
  ASSERT_EQ(entries.size(), 7);
  EXPECT_EQ(entries[4].id(), "stone-skin");
  EXPECT_THAT(entries[4].description(), testing::StartsWith("Takes 6 off the first hit"));
  EXPECT_THAT(ToJson(entries[4]), testing::HasSubstr(R"({"name":"cost","number":"45"})"));
}

std::string Safest(std::initializer_list<const char*> rows, int32_t density_permille) {
  v1::State view;
  for (const char* row : rows) view.add_board(row);
  const v1::Tile tile = SafestTile(view, density_permille);
  return fmt::format("{},{}", tile.row(), tile.col());
}

TEST(Bots, OpenTheCentreFirst) { EXPECT_EQ(Safest({"####", "####", "####"}, 100), "1,2"); }

TEST(Bots, CountProvenAndOpenMonsters) {
  EXPECT_EQ(Safest({"1#1###"}, 1), "0,3");
  EXPECT_EQ(Safest({"###1M"}, 1), "0,2");
}

TEST(Bots, SolveTheOneTwoOnePattern) { EXPECT_EQ(Safest({"###", "###", "121"}, 1), "1,1"); }

TEST(Bots, GuessWhereTheRiskIsLeast) {
  EXPECT_EQ(Safest({"###1#"}, 100), "0,0");
  EXPECT_EQ(Safest({"###1#"}, 900), "0,2");
}

TEST(Bots, WinMostRunsBuyEveryRuneAndHaveEachEffectDescribed) {
  constexpr int kRuns = 20;
  int wins = 0;
  std::set<std::string> bought;
  for (int i = 0; i < kRuns; ++i) {
    Delve run("{}", "{}", std::to_string(i));
    Playout bots(run.fold(), Sha256({"bots", std::to_string(i)}));
    while (const auto action = bots.Next(run.fold())) {
      ASSERT_OK(run.Send(*action));
      ASSERT_LT(run.fold().turn(), 2000);
      for (const Effect& effect : run.Effects()) {
        ASSERT_NE(Rules().Describe(effect), effect.ToString());
        if (effect.kind == "gained") bought.insert(effect.source);
      }
    }
    wins += run.state().phase() == v1::PHASE_WON ? 1 : 0;
  }
  EXPECT_GT(wins, kRuns / 2);
  EXPECT_EQ(bought.size(), 7);
}

}  // namespace
}  // namespace scoresheet::runes
