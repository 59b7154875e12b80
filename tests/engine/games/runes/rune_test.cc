// Each rune, and the order of the steps of a hit.

#include "tests/engine/games/runes/delve.h"

namespace scoresheet::runes {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Damage, WorkedCaseGoesFromFiveLivesToThreeToNone) {
  Delve run(R"({"lives":5,"runes":["stone-skin","iron-skin"],"boards":[["4..","...","..4"]]})");
  ASSERT_OK(run.Act(0, R"({"reveal":{"row":0,"col":0}})"));
  EXPECT_THAT(run.Trace(), ElementsAre("monster dungeon 4", "relic_effect stone-skin 1",
                                       "relic_effect iron-skin 1", "damage monster 2"));
  EXPECT_EQ(run.state().lives(), 3);

  ASSERT_OK(run.Act(0, R"({"reveal":{"row":2,"col":2}})"));
  EXPECT_THAT(run.Trace(),
              ElementsAre("monster dungeon 4", "relic_effect iron-skin 1", "damage monster 3"));
  EXPECT_EQ(run.state().lives(), 0);
  EXPECT_EQ(run.fold().outcome(), (Outcome{scoresheet::v1::END_REASON_RULES, {}, "died"}));
}

constexpr char kAllRunes[] = R"({"lives":2, "boards":[["9.9."]], "runes":["second-chance",
    "lucky-charm","iron-skin","stone-skin","undying","shield-bearer","hardy"]})";

// With the seed "test", Lucky Charm's first two rolls are 36 and 59.
TEST(Damage, AllRunesActInTheOrderOfTheRules) {
  Delve run(kAllRunes, R"({"undying":{"tiles":1}})");
  ASSERT_OK(run.Reveal(0, 0));
  std::vector<std::string> steps;
  for (const Effect& effect : run.Effects()) steps.push_back(effect.ToString());
  EXPECT_THAT(steps,
              ElementsAre("monster dungeon -> seat 0 9 row=0 col=0",
                          "relic_effect undying -> seat 0 0 healed=0 lives=3 max_lives=3 stacks=1",
                          "relic_effect stone-skin -> seat 0 1 before=9 after=8 stacks=1",
                          "relic_effect iron-skin -> seat 0 2 before=8 after=6 stacks=1",
                          "roll lucky-charm -> seat 0 36 threshold=20 success=false",
                          "relic_effect second-chance -> seat 0 3 before=6 after=3 stacks=1",
                          "absorb shield -> seat 0 1 before=3 after=2 shields=0",
                          "damage monster -> seat 0 2 before=9 after=2 hp_lost=2 lives=1"));
}

TEST(Damage, ACancelledHitSkipsTheLaterSteps) {
  Delve run(kAllRunes, R"({"lucky_charm":{"chance_percent":100}})");
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_THAT(run.Trace(), ElementsAre("monster dungeon 9", "relic_effect stone-skin 1",
                                       "relic_effect iron-skin 2", "roll lucky-charm 36",
                                       "relic_effect lucky-charm 6"));
  EXPECT_EQ(run.state().lives(), 3);
  EXPECT_EQ(run.state().shields(), 1);
  EXPECT_FALSE(run.state().second_chance_used());
}

TEST(Damage, ShieldsAbsorbOneEachBeforeLives) {
  Delve run(R"({"runes":["shield-bearer","shield-bearer","shield-bearer"],"boards":[["23."]]})");
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_EQ(run.state().shields(), 1);
  EXPECT_EQ(run.state().lives(), 3);
  ASSERT_OK(run.Reveal(0, 1));
  EXPECT_EQ(run.state().shields(), 0);
  EXPECT_EQ(run.state().lives(), 1);
}

TEST(Hardy, EachCopyAddsALifeAndRaisesTheMaximum) {
  const Delve run(R"({"lives":5,"runes":["hardy","hardy"]})");
  EXPECT_EQ(run.state().lives(), 7);
  EXPECT_EQ(run.state().max_lives(), 7);
  EXPECT_THAT(run.Trace("relic_effect"), ElementsAre("relic_effect hardy 2"));
  EXPECT_EQ(run.Effects("gained").at(0).ToString(),
            "gained hardy -> seat 0 2 seat=0 stage=0 stacks=2");
}

TEST(Hardy, TakingOffOneCopyAtFullLivesCapsThem) {
  Delve run(R"({"runes":["hardy","iron-skin","hardy"]})");
  ASSERT_OK(run.Act(0, R"({"unequip":{"rune":"hardy"}})"));
  EXPECT_EQ(run.state().lives(), 4);
  EXPECT_EQ(run.state().max_lives(), 4);
  EXPECT_THAT(run.state().runes(), ElementsAre("hardy", "iron-skin"));
  EXPECT_THAT(run.Trace(), ElementsAre("lost hardy 1", "relic_effect hardy -1"));
}

TEST(Hardy, TakingItOffAtOneLifeDoesNotKill) {
  Delve run(R"({"runes":["hardy"],"boards":[["3."]]})");
  ASSERT_OK(run.Reveal(0, 0));
  ASSERT_EQ(run.state().lives(), 1);
  ASSERT_OK(run.Unequip("hardy"));
  EXPECT_EQ(run.state().lives(), 1);
  EXPECT_EQ(run.state().max_lives(), 3);
  EXPECT_FALSE(run.fold().finished());
  EXPECT_REFUSED(run.Unequip("hardy"), ILLEGAL_EVENT, "you are not wearing Hardy");
}

TEST(ShieldBearer, EachCopyGivesAShieldOnEveryFloorAndShieldsLast) {
  Delve run(R"({"runes":["shield-bearer","shield-bearer"],"boards":[["."]]})");
  EXPECT_EQ(run.state().shields(), 2);
  ASSERT_OK(run.Reveal(0, 0));
  ASSERT_OK(run.NextFloor());
  EXPECT_EQ(run.state().shields(), 4);
  EXPECT_THAT(run.Trace("relic_effect"), ElementsAre("relic_effect shield-bearer 2"));
}

TEST(IronSkin, LeavesThreeQuartersRoundedDownButAtLeastOne) {
  Delve run(R"({"lives":100,"runes":["iron-skin"],"boards":[["123456789."]]})");
  const int expected[] = {1, 1, 2, 3, 3, 4, 5, 6, 6};
  for (int col = 0; col < 9; ++col) {
    ASSERT_OK(run.Reveal(0, col));
    EXPECT_EQ(run.Effects("damage").at(0).value, expected[col]) << "a hit of " << col + 1;
    EXPECT_EQ(run.Effects("relic_effect").size(), col == 0 ? 0 : 1);
  }
}

TEST(StoneSkin, CopiesAddUpOnTheFirstHitOfEachFloorDownToOne) {
  Delve run(R"({"lives":20,"runes":["stone-skin","stone-skin"],"boards":[["55."],["2."]]})");
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_THAT(run.Trace("relic_effect"), ElementsAre("relic_effect stone-skin 2"));
  EXPECT_EQ(run.state().lives(), 17);
  ASSERT_OK(run.Reveal(0, 1));
  EXPECT_EQ(run.state().lives(), 12);

  ASSERT_OK(run.Reveal(0, 2));
  ASSERT_OK(run.NextFloor());
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_THAT(run.Trace("relic_effect"), ElementsAre("relic_effect stone-skin 1"));
  EXPECT_EQ(run.state().lives(), 11);
}

TEST(StoneSkin, AFirstHitOfOneSpendsItInSilence) {
  Delve run(R"({"lives":9,"runes":["stone-skin"],"boards":[["15."]]})");
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_THAT(run.Trace("relic_effect"), IsEmpty());
  ASSERT_OK(run.Reveal(0, 1));
  EXPECT_EQ(run.state().lives(), 3);
}

TEST(LuckyCharm, CancelsOnlyOnARollUnderTheThreshold) {
  constexpr char kSetup[] = R"({"runes":["lucky-charm"],"boards":[["2."]]})";
  Delve at(kSetup, R"({"lucky_charm":{"chance_percent":36}})");
  Delve under(kSetup, R"({"lucky_charm":{"chance_percent":37}})");
  ASSERT_OK(at.Reveal(0, 0));
  ASSERT_OK(under.Reveal(0, 0));
  EXPECT_EQ(at.state().lives(), 1);
  EXPECT_EQ(under.state().lives(), 3);
}

TEST(LuckyCharm, CancelsAboutOneHitInFive) {
  std::string rows;
  for (int row = 0; row < 40; ++row) rows += Quote(std::string(50, '1') + ".") + ",";
  rows.pop_back();
  Delve run(R"({"lives":5000,"runes":["lucky-charm"],"boards":[[)" + rows + "]]}");
  for (int hit = 0; hit < 2000; ++hit) ASSERT_OK(run.Reveal(hit / 50, hit % 50));
  EXPECT_NEAR(run.state().lives() - 3000, 400, 54);  // Three standard deviations.
}

TEST(SecondChance, WaitsForAHitThatKillsThroughTheShields) {
  Delve run(R"({"runes":["second-chance","shield-bearer"],"boards":[["3."]]})");
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_EQ(run.state().lives(), 1);
  EXPECT_FALSE(run.state().second_chance_used());
}

TEST(SecondChance, UsesUpTheShieldsAndLeavesOneLifeOnce) {
  Delve run(R"({"runes":["second-chance","shield-bearer"],"boards":[["41."]]})");
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_THAT(run.Trace("relic_effect"), ElementsAre("relic_effect second-chance 1"));
  EXPECT_EQ(run.state().lives(), 1);
  EXPECT_EQ(run.state().shields(), 0);
  ASSERT_OK(run.Reveal(0, 1));
  EXPECT_EQ(run.state().phase(), v1::PHASE_LOST);
}

TEST(SecondChance, ANewCopyOnANewFloorIsStillSpent) {
  Delve run(R"({"gold":500,"runes":["second-chance"],"boards":[["9."],["9."]]})",
            R"({"shop":{"offers":7}})");
  ASSERT_OK(run.Reveal(0, 0));
  ASSERT_OK(run.Unequip("second-chance"));
  ASSERT_OK(run.Reveal(0, 1));
  ASSERT_OK(run.Buy("second-chance"));
  ASSERT_OK(run.NextFloor());
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_EQ(run.state().phase(), v1::PHASE_LOST);
}

std::string WithUndying(const std::string& boards) {
  return R"({"gold":500,"runes":["undying"],"boards":[)" + boards + "]}";
}

TEST(Undying, CountsMonstersAndFloodsThroughAShopAndANewFloor) {
  Delve run(WithUndying(Corridor(29, "2") + "," + Corridor(19, "1..")));
  ASSERT_OK(run.Reveal(0, 29));
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_EQ(run.state().undying_reveal_count(), 30);
  ASSERT_OK(run.NextFloor());
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_EQ(run.state().undying_reveal_count(), 49);
  EXPECT_THAT(run.Trace("relic_effect"), IsEmpty());
  EXPECT_EQ(run.state().lives(), 1);

  ASSERT_OK(run.Reveal(0, 21));  // Floods two tiles: the 50th, and the first of the next 50.
  EXPECT_THAT(run.Trace("relic_effect"), ElementsAre("relic_effect undying 1"));
  EXPECT_EQ(run.state().lives(), 2);
  EXPECT_EQ(run.state().undying_reveal_count(), 1);
}

TEST(Undying, OneFloodCanPassFiftyTwiceAndHealsOnlyToTheMaximum) {
  const std::string row(60, '.');
  Delve run(WithUndying(fmt::format(R"(["{0}1","{0}1"])", row)));
  ASSERT_OK(run.Reveal(0, 60));
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_THAT(run.Trace("relic_effect"),
              ElementsAre("relic_effect undying 1", "relic_effect undying 0"));
  EXPECT_EQ(run.state().lives(), 3);
  EXPECT_EQ(run.state().undying_reveal_count(), 21);
}

TEST(Undying, HealsBeforeTheDamageOfTheSameReveal) {
  Delve run(WithUndying(Corridor(48, "21.")));
  ASSERT_OK(run.Reveal(0, 0));
  ASSERT_OK(run.Reveal(0, 48));
  ASSERT_EQ(run.state().lives(), 1);
  ASSERT_OK(run.Reveal(0, 49));
  EXPECT_THAT(run.Trace(),
              ElementsAre("monster dungeon 1", "relic_effect undying 1", "damage monster 1"));
  EXPECT_EQ(run.state().lives(), 1);
}

TEST(Undying, KeepsItsCountButAddsNothingWhileOff) {
  Delve run(WithUndying(Corridor(10, "1...") + "," + Corridor(5)), R"({"shop":{"offers":7}})");
  ASSERT_OK(run.Reveal(0, 0));
  ASSERT_OK(run.Unequip("undying"));
  ASSERT_OK(run.Reveal(0, 13));
  ASSERT_OK(run.Buy("undying"));
  EXPECT_EQ(run.state().undying_reveal_count(), 10);
  ASSERT_OK(run.NextFloor());
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_EQ(run.state().undying_reveal_count(), 15);
}

}  // namespace
}  // namespace scoresheet::runes
