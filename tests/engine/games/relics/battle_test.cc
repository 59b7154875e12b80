// The rules of combat, and the five relics besides the Prism.

#include <set>

#include "tests/engine/games/relics/arena.h"

namespace scoresheet::relics {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Attack, DamageFollowsTheFormula) {
  struct Case {
    int atk, def, crit_percent, damage;
  };
  for (const Case& c : {Case{100, 0, 0, 100}, Case{100, 100, 0, 50}, Case{100, 50, 0, 66},
                        Case{100, 50, 100, 133}, Case{1, 900, 0, 1}, Case{0, 0, 100, 1}}) {
    Arena arena({.party = fmt::format(R"({{"id":"ada","max_hp":9,"atk":{},"crit_percent":{}}})",
                                      c.atk, c.crit_percent),
                 .foes = fmt::format(R"({{"id":"ogre","max_hp":1000,"def":{}}})", c.def)});
    EXPECT_EQ(1000 - arena.Step().Foe().hp(), c.damage) << c.atk << " against " << c.def;
  }
}

TEST(Attack, DamageEffectKeepsItsPartsApart) {
  Arena arena({.party = R"({"id":"ada","max_hp":1000,"hp":50,"def":100})",
               .relics = R"("threadbare_cloak":1)"});
  EXPECT_EQ(arena.Step(2).Effects("damage").at(0).ToString(),
            "damage ogre -> ada 125 raw=250 mitigated=125 absorbed=30 hp_lost=50 overkill=45 "
            "crit=false hp=0 battle_turn=2");
}

TEST(Attack, ADodgeSetsOffNoRelicAndRollsNoCrit) {
  Arena arena({.party = R"({"id":"ada","max_hp":1000,"hp":9,"atk":100,"dodge_percent":100})",
               .relics = R"("vengeful_pendant":1,"ember_stone":1)",
               .foes = R"({"id":"ogre","max_hp":5000,"atk":250,"crit_percent":50})"});
  EXPECT_THAT(arena.Step(2).Brief(""), ElementsAre("ogre ada 0"));
  EXPECT_EQ(arena.Ally().hp(), 9);
}

TEST(Attack, RollsDecideDodgesAndCritsAtTheirStatedOdds) {
  Arena arena({.party = R"({"id":"ada","max_hp":9000,"atk":10,"crit_percent":40})",
               .foes = R"({"id":"ogre","max_hp":9000,"dodge_percent":25})"});
  int dodges = 0;
  int crits = 0;
  for (int round = 0; round < 400; ++round, arena.Step()) {
    const std::vector<Effect> rolls = arena.Step().Effects("roll");
    const bool dodged = rolls.at(0).value <= 25;
    const bool crit = !dodged && rolls.at(1).value <= 40;
    ASSERT_EQ(arena.Brief("damage"),
              dodged ? std::vector<std::string>()
                     : std::vector<std::string>({crit ? "ada ogre 20" : "ada ogre 10"}));
    dodges += dodged ? 1 : 0;
    crits += crit ? 1 : 0;
  }
  EXPECT_NEAR(dodges, 100, 30);
  EXPECT_NEAR(crits, 120, 30);
}

TEST(Turns, AlliesActInOrderThenFoesAndTheFallenAreSkipped) {
  Arena arena({.party = R"({"id":"a","max_hp":99,"hp":0},{"id":"b","max_hp":99},
                           {"id":"c","max_hp":99})",
               .foes = R"({"id":"x","max_hp":1},{"id":"y","max_hp":99},{"id":"z","max_hp":99})"});
  std::string attackers;
  for (int turn = 0; turn < 8; ++turn) attackers += arena.Step().Effects("damage").at(0).source;
  EXPECT_EQ(attackers, "bcyzbcyz");
  EXPECT_EQ(arena.Foe(1).hp(), 96);
  EXPECT_EQ(arena.Foe(2).hp(), 99);
}

TEST(Turns, FoesSpreadTheirAttacksOverLivingAllies) {
  Arena arena({.party = R"({"id":"a","max_hp":99},{"id":"b","max_hp":99,"hp":0},
                           {"id":"c","max_hp":99})",
               .foes = Mob(30, 1)});
  arena.Step(2);
  std::set<std::string> targets;
  for (int turn = 0; turn < 30; ++turn) targets.insert(arena.Step().Effects("damage").at(0).target);
  EXPECT_THAT(targets, ElementsAre("a", "c"));
}

TEST(Turns, BadTargetsAreRefused) {
  Arena arena({.foes = R"({"id":"imp","max_hp":9,"hp":0},{"id":"ogre","max_hp":500})"});
  EXPECT_REFUSED(arena.Act(0, R"({"step":{"target":"imp"}})"), ILLEGAL_EVENT, "already fallen");
  EXPECT_REFUSED(arena.Act(0, R"({"step":{"target":"elf"}})"), ILLEGAL_EVENT, "no foe called");
  EXPECT_REFUSED(arena.Act(0, R"({"step":{"target":"ada"}})"), ILLEGAL_EVENT, "no foe called");
  arena.Step();
  EXPECT_REFUSED(arena.Act(0, R"({"step":{"target":"ada"}})"), ILLEGAL_EVENT, "its own target");
}

TEST(Turns, NamingTheDefaultTargetIsTheSameAction) {
  EXPECT_EQ(Arena({}).Step().log(), Arena({}).Play(R"({"step":{"target":"ogre"}})").log());
}

TEST(Turns, ABattleStillGoingAfterAThousandTurnsIsLost) {
  Arena arena({.foes = Mob(1, 1)});
  EXPECT_FALSE(arena.Step(999).fold().finished());
  const Outcome outcome = arena.Step().fold().outcome().value();
  EXPECT_THAT(outcome.winners, IsEmpty());
  EXPECT_EQ(outcome.detail, "out_of_turns");
}

TEST(Turns, AWinOnTheLastTurnCounts) {
  Arena arena({.foes = R"({"id":"imp","max_hp":200})", .profile = R"({"max_battle_turns":3})"});
  EXPECT_EQ(arena.Step(3).State().phase(), v1::PHASE_WON);
}

TEST(ThreadbareCloak, ShieldsEachLivingAllyEvenForNothing) {
  const Arena arena({.party = AdaAt(400) + R"(,{"id":"bo","max_hp":99,"hp":0},
                                              {"id":"cy","max_hp":16})",
                     .relics = R"("threadbare_cloak":2)"});
  EXPECT_THAT(arena.Brief(), ElementsAre("threadbare_cloak ada 60", "threadbare_cloak cy 0"));
  EXPECT_EQ(arena.Ally().shield(), 60);
}

TEST(GuardianCharm, HardensTheFirstLivingAllyWithTheLeastHpAfterTheCloak) {
  const Arena arena({.party = R"({"id":"a","max_hp":10,"hp":0},{"id":"b","max_hp":900,"hp":60},
                                 {"id":"c","max_hp":50,"def":33},{"id":"d","max_hp":50,"def":80})",
                     .relics = R"("guardian_charm":2,"threadbare_cloak":1)"});
  EXPECT_THAT(arena.Brief(), ElementsAre("threadbare_cloak b 27", "threadbare_cloak c 1",
                                         "threadbare_cloak d 1", "guardian_charm c 13"));
  EXPECT_EQ(arena.Ally(2).def(), 46);
}

TEST(GuardianCharm, CountsInTheFormulaAndLastsOneBattle) {
  Arena arena({.party = R"({"id":"ada","max_hp":1000,"atk":100,"def":100})",
               .relics = R"("guardian_charm":1)",
               .foes = R"({"id":"imp","max_hp":200,"atk":220})",
               .battles = 2});
  EXPECT_EQ(arena.Step(2).Ally().hp(), 900);
  EXPECT_EQ(arena.Step().Ally().def(), 100);
  EXPECT_EQ(arena.Play(kStartBattle).Ally().def(), 120);
}

TEST(VengefulPendant, ReturnsAShareOfTheFormulasDamageWhateverTheShieldTook) {
  Arena arena({.party = R"({"id":"ada","max_hp":1000,"def":100})",
               .relics = R"("vengeful_pendant":2,"threadbare_cloak":10)",
               .foes = R"({"id":"ogre","max_hp":500,"atk":250,"def":900,"dodge_percent":100})"});
  EXPECT_THAT(arena.Step(2).Brief(), ElementsAre("vengeful_pendant ogre 37"));  // 30% of 125
  EXPECT_EQ(arena.Foe().hp(), 463);
}

TEST(VengefulPendant, ReturnsAtLeastOne) {
  EXPECT_THAT(Arena({.relics = R"("vengeful_pendant":1)", .foes = Mob(1, 1)}).Step(2).Brief(),
              ElementsAre("vengeful_pendant rat_0 1"));
}

TEST(VengefulPendant, AnswersAKillingBlowAndDyingTogetherLoses) {
  Arena arena({.party = AdaAt(1),
               .relics = R"("vengeful_pendant":1)",
               .foes = R"({"id":"imp","max_hp":110,"atk":200})"});
  EXPECT_THAT(arena.Step(2).Brief(), ElementsAre("vengeful_pendant imp 30"));
  EXPECT_EQ(arena.Effects("damage", "vengeful_pendant").at(0).Number("overkill"), 20);
  EXPECT_EQ(arena.Foe().hp(), 0);
  EXPECT_EQ(arena.State().phase(), v1::PHASE_LOST);
}

TEST(EmberStone, BurnsWhenALivingAllyHasAtMostAQuarter) {
  const auto burns = [](int hp) {
    return Arena({.party = AdaAt(hp + 250), .relics = R"("ember_stone":3)"}).Step(2).Brief();
  };
  EXPECT_THAT(burns(251), IsEmpty());
  EXPECT_THAT(burns(250), ElementsAre("ember_stone ogre 150"));
  EXPECT_THAT(burns(0), IsEmpty());
}

TEST(EmberStone, ActsBetweenPendantAndPrismUnlessThePendantKilled) {
  Lineup lineup{.party = AdaAt(400),
                .relics = R"("safeguard_prism":1,"ember_stone":1,"vengeful_pendant":1)"};
  EXPECT_THAT(
      Arena(lineup).Step(2).Brief(),
      ElementsAre("vengeful_pendant ogre 37", "ember_stone ogre 50", "safeguard_prism ada 150"));
  lineup.foes = R"({"id":"ogre","max_hp":137,"atk":250})";
  EXPECT_THAT(Arena(lineup).Step(2).Brief(),
              ElementsAre("vengeful_pendant ogre 37", "safeguard_prism ada 150"));
}

TEST(EchoBell, RepeatsEachAllysFirstAttackOfEachBattle) {
  Arena arena({.party = AdaAt(1000) + R"(,{"id":"bo","max_hp":1000,"atk":6})",
               .relics = R"("echo_bell":2)",
               .foes = R"({"id":"imp","max_hp":100,"def":100})",
               .battles = 2});
  EXPECT_THAT(arena.Step().Brief(), ElementsAre("echo_bell imp 15"));
  EXPECT_THAT(arena.Step().Brief(), ElementsAre("echo_bell imp 0"));
  EXPECT_EQ(arena.Foe().hp(), 100 - 50 - 15 - 3);
  EXPECT_THAT(arena.Step(2).Brief(), IsEmpty());
  EXPECT_THAT(arena.Play(kStartBattle).Step().Brief(), ElementsAre("echo_bell imp 15"));
}

TEST(EchoBell, IsSpentByAKillButNotByAMiss) {
  const auto second_attack = [](const std::string& first_foe) {
    Arena arena({.relics = R"("echo_bell":1)", .foes = first_foe + "," + Mob(1, 1)});
    EXPECT_THAT(arena.Step().Brief(), IsEmpty());
    while (arena.State().next_to_act() != "ada") arena.Step();
    return arena.Play(R"({"step":{"target":"rat_0"}})").Brief();
  };
  EXPECT_THAT(second_attack(R"({"id":"imp","max_hp":1})"), IsEmpty());
  EXPECT_THAT(second_attack(R"({"id":"imp","max_hp":1,"dodge_percent":100})"),
              ElementsAre("echo_bell rat_0 15"));
}

TEST(Limits, TheLargestNumbersDoNotOverflow) {
  Arena arena({.party = R"({"id":"ada","max_hp":1000000000,"hp":9,"def":1000000000})",
               .relics = R"("safeguard_prism":1000,"guardian_charm":1000,"threadbare_cloak":1000)",
               .foes = Mob(2, 1'000'000'000),
               .profile = R"({"safeguard_prism":{"shield_percent":1000,"mitigation_percent":1000},
                              "guardian_charm":{"def_percent":1000}})"});
  EXPECT_EQ(arena.Ally().def(), 2'000'000'000);
  EXPECT_EQ(arena.Ally().shield(), 1'000'000'000);
  EXPECT_THAT(arena.Step(2).Brief(), ElementsAre("safeguard_prism ada 49"));  // What the hit took.
  EXPECT_THAT(arena.Step().Brief("damage"), ElementsAre("rat_1 ada 1"));
}

}  // namespace
}  // namespace scoresheet::relics
