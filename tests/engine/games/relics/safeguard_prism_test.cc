#include <map>

#include "tests/engine/games/relics/arena.h"

namespace scoresheet::relics {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string Prisms(int stacks) { return fmt::format(R"("safeguard_prism":{})", stacks); }

// What the Prism made of the last attack: "fired", or its reason for staying silent.
std::string Verdict(const Arena& arena) {
  std::string verdict;
  if (!arena.Effects("relic_effect", "safeguard_prism").empty()) verdict = "fired";
  for (const Effect& blocked : arena.Effects("relic_blocked", "safeguard_prism")) {
    verdict += blocked.Text("reason");
  }
  return verdict;
}

std::vector<int> TurnsOnWhichItFires(Arena& arena, int last_turn) {
  std::vector<int> turns;
  while (arena.State().battle_turn() < last_turn) {
    if (Verdict(arena.Step()) == "fired") turns.push_back(arena.State().battle_turn());
  }
  return turns;
}

TEST(SafeguardPrism, PlaysTheWorkedCase) {
  Arena arena({.relics = Prisms(1)});
  EXPECT_EQ(arena.Play(R"({"step":{"target":"ogre"}})").Foe().hp(), 4900);
  EXPECT_EQ(Verdict(arena.Step()), "not_below_threshold");
  EXPECT_EQ(arena.Ally().hp(), 750);

  EXPECT_EQ(Verdict(arena.Step(2)), "fired");
  EXPECT_EQ(arena.fold().turn(), 5);
  EXPECT_EQ(arena.Ally().hp(), 500);
  EXPECT_EQ(arena.Ally().shield(), 150);
  EXPECT_EQ(arena.Ally().mitigation_percent(), 12);
  EXPECT_EQ(arena.Ally().prism_ready_at_turn(), 9);
  EXPECT_EQ(arena.Step().Ally().mitigation_percent(), 0);

  EXPECT_EQ(Verdict(arena.Step()), "cooldown");
  EXPECT_EQ(arena.Ally().shield(), 0);
  EXPECT_EQ(arena.Ally().hp(), 400);
  EXPECT_EQ(Verdict(arena.Step(2)), "cooldown");
  EXPECT_EQ(arena.Ally().hp(), 150);
  EXPECT_EQ(Verdict(arena.Step(2)), "killing_blow");
  EXPECT_EQ(arena.Ally().hp(), 0);
  EXPECT_EQ(arena.fold().outcome().value().detail, "party_fell");
}

TEST(SafeguardPrism, FiresOnlyStrictlyBelowSixtyPercent) {
  const auto verdict_at = [](int hp, int max_hp) {
    const std::string ada = fmt::format(R"({{"id":"ada","max_hp":{},"hp":{}}})", max_hp, hp + 1);
    return Verdict(Arena({.party = ada, .relics = Prisms(1), .foes = Mob(1, 1)}).Step(2));
  };
  EXPECT_EQ(verdict_at(600, 1000), "not_below_threshold");
  EXPECT_EQ(verdict_at(599, 1000), "fired");
  // 60% of 1,001 is 600.6, which must not be rounded either way.
  EXPECT_EQ(verdict_at(601, 1001), "not_below_threshold");
  EXPECT_EQ(verdict_at(600, 1001), "fired");
}

TEST(SafeguardPrism, FiresForALowAllyWhoseShieldTookTheWholeHit) {
  Arena arena({.party = AdaAt(500), .relics = Prisms(1) + R"(,"threadbare_cloak":20)"});
  EXPECT_EQ(Verdict(arena.Step(2)), "fired");
  EXPECT_EQ(arena.Ally().hp(), 500);
  EXPECT_EQ(arena.Ally().shield(), 600 - 250 + 150);
}

TEST(SafeguardPrism, CooldownIsFiveTurnsAndOneMoreForEveryFiveStacks) {
  const auto firings = [](int stacks) {
    Arena arena({.party = AdaAt(500), .relics = Prisms(stacks), .foes = Mob(20, 1)});
    return TurnsOnWhichItFires(arena, 17);
  };
  EXPECT_THAT(firings(1), ElementsAre(2, 7, 12, 17));
  EXPECT_THAT(firings(4), ElementsAre(2, 7, 12, 17));
  EXPECT_THAT(firings(5), ElementsAre(2, 8, 14));
  EXPECT_THAT(firings(9), ElementsAre(2, 8, 14));
  EXPECT_THAT(firings(10), ElementsAre(2, 9, 16));
}

TEST(SafeguardPrism, EachAllyHasItsOwnCooldown) {
  Arena arena({.party = AdaAt(500) + R"(,{"id":"bo","max_hp":1000,"hp":500})",
               .relics = Prisms(1),
               .foes = Mob(30, 1)});
  arena.Step(2);
  std::map<std::string, int> ready_at;
  int fired_while_the_other_waited = 0;
  for (int turn = 3; turn <= 32; ++turn) {
    const std::string ally = arena.Step().Effects("damage").at(0).target;
    const bool ready = turn >= ready_at[ally];
    ASSERT_EQ(Verdict(arena), ready ? "fired" : "cooldown") << ally << " on turn " << turn;
    if (!ready) continue;
    ready_at[ally] = turn + 5;
    if (turn < ready_at[ally == "ada" ? "bo" : "ada"]) ++fired_while_the_other_waited;
  }
  EXPECT_GT(fired_while_the_other_waited, 0);
}

TEST(SafeguardPrism, ShieldIsOverhealThatRestoresNoHpAndLastsUntilUsedUp) {
  Arena arena({.party = AdaAt(600), .relics = Prisms(10), .foes = Mob(1, 100)});
  EXPECT_EQ(arena.Step(2).Ally().shield(), 1500);
  EXPECT_EQ(arena.Ally().hp(), 500);
  EXPECT_EQ(arena.Ally().max_hp(), 1000);
  EXPECT_EQ(arena.Step(6).Ally().shield(), 1200);
  EXPECT_EQ(arena.Ally().hp(), 500);
}

TEST(SafeguardPrism, ShieldRoundsDownOnceAndIsAtLeastOne) {
  const auto shield = [](int max_hp, int stacks) {
    const std::string ada = fmt::format(R"({{"id":"ada","max_hp":{},"hp":2}})", max_hp);
    return Arena({.party = ada, .relics = Prisms(stacks), .foes = Mob(1, 1)})
        .Step(2)
        .Ally()
        .shield();
  };
  EXPECT_EQ(shield(5, 1), 1);   // 0.75
  EXPECT_EQ(shield(19, 3), 8);  // 8.55; three times a rounded 2.85 would be 6.
}

TEST(SafeguardPrism, FiringAgainAddsToTheShieldButOnlyRenewsMitigation) {
  Arena arena({.party = AdaAt(500), .relics = Prisms(2), .foes = Mob(6, 1)});
  EXPECT_EQ(Verdict(arena.Step(7)), "fired");
  EXPECT_EQ(arena.Ally().shield(), 300 - 5 + 300);
  EXPECT_EQ(arena.Ally().mitigation_percent(), 24);
}

TEST(SafeguardPrism, MitigationSoftensHitsUntilTheAllysNextTurn) {
  Arena arena({.party = AdaAt(800), .relics = Prisms(1), .foes = Mob(2, 250)});
  EXPECT_THAT(arena.Step(2).Brief("damage"), ElementsAre("rat_0 ada 250"));
  EXPECT_THAT(arena.Step().Brief("damage"), ElementsAre("rat_1 ada 223"));  // 250 / 1.12
  EXPECT_THAT(arena.Step().Brief("mitigation_expired"), ElementsAre("safeguard_prism ada 12"));
  EXPECT_THAT(arena.Step().Brief("damage"), ElementsAre("rat_0 ada 250"));
}

TEST(SafeguardPrism, MitigationOutlastsAnotherAllysTurn) {
  Arena arena({.party = R"({"id":"bo","max_hp":1000,"dodge_percent":100},)" + AdaAt(500),
               .relics = Prisms(1),
               .foes = Mob(1, 1)});
  while (Verdict(arena) != "fired") arena.Step();
  EXPECT_EQ(arena.Step().Ally(1).mitigation_percent(), 12);
  EXPECT_EQ(arena.Step().Ally(1).mitigation_percent(), 0);
}

TEST(SafeguardPrism, ShieldMitigationAndCooldownEndWithTheBattle) {
  // The Pendant kills the imp on the turn on which the Prism fires.
  Arena arena({.party = AdaAt(500),
               .relics = Prisms(1) + R"(,"vengeful_pendant":1)",
               .foes = R"({"id":"imp","max_hp":101,"atk":10})",
               .battles = 2});
  EXPECT_EQ(Verdict(arena.Step(2)), "fired");
  EXPECT_EQ(arena.State().phase(), v1::PHASE_CAMP);
  EXPECT_EQ(arena.Ally().shield(), 0);
  EXPECT_EQ(arena.Ally().mitigation_percent(), 0);
  EXPECT_THAT(arena.Brief("shield_expired"), ElementsAre("battle ada 150"));
  EXPECT_THAT(arena.Brief("mitigation_expired"), ElementsAre("safeguard_prism ada 12"));

  EXPECT_EQ(Verdict(arena.Play(kStartBattle).Step(2)), "fired");
  EXPECT_EQ(arena.Ally().hp(), 480);
}

TEST(SafeguardPrism, TelemetryHoldsEveryNumberBehindAFiring) {
  Arena arena({.relics = Prisms(5)});
  const std::vector<Effect> effects = arena.Step(4).Effects("relic_effect");
  ASSERT_EQ(effects.size(), 1);
  EXPECT_EQ(effects[0].ToString(),
            "relic_effect safeguard_prism -> ada 750 stacks=5 hp_threshold_percent=60 hp=500 "
            "max_hp=1000 mitigation_percent=60 cooldown_turns=6 battle_turn=4 ready_at_turn=10");
  EXPECT_TRUE(effects[0].audience.Includes(Viewer::InSeat(0)));
}

TEST(SafeguardPrism, ADodgeBlocksItHoweverLowTheAlly) {
  Arena arena(
      {.party = R"({"id":"ada","max_hp":1000,"hp":1,"dodge_percent":100})", .relics = Prisms(1)});
  EXPECT_EQ(Verdict(arena.Step(2)), "dodged");
  EXPECT_EQ(arena.Ally().shield(), 0);
}

TEST(SafeguardPrism, AKillingBlowIsTheReasonEvenOnCooldown) {
  Arena arena({.party = AdaAt(260), .relics = Prisms(1)});
  EXPECT_EQ(Verdict(arena.Step(2)), "fired");
  EXPECT_EQ(Verdict(arena.Step(2)), "killing_blow");
}

TEST(SafeguardPrism, SilenceIsExplainedWithItsNumbers) {
  Arena arena({.relics = Prisms(1)});
  const auto excuse = [&] { return Rules().Describe(arena.Effects("relic_blocked").at(0)); };
  arena.Step(2);
  EXPECT_THAT(excuse(), HasSubstr("750 of 1000 HP is not below 60%"));
  arena.Step(4);
  EXPECT_THAT(excuse(), HasSubstr("cooldown until battle turn 9"));
}

TEST(SafeguardPrism, SaysNothingUnlessItIsHeldAndAnAllyIsAttacked) {
  EXPECT_THAT(Verdict(Arena({.party = AdaAt(500)}).Step(2)), IsEmpty());
  EXPECT_THAT(Verdict(Arena({.party = AdaAt(500), .relics = Prisms(0)}).Step(2)), IsEmpty());
  EXPECT_THAT(Verdict(Arena({.party = AdaAt(500), .relics = Prisms(1)}).Step(1)), IsEmpty());
}

TEST(SafeguardPrism, EveryNumberComesFromTheProfile) {
  Arena arena({.relics = Prisms(2),
               .profile = R"({"safeguard_prism":{"threshold_percent":80,"shield_percent":10,
                   "mitigation_percent":7,"cooldown_turns":3,"stacks_per_extra_turn":2}})"});
  EXPECT_EQ(arena.Step(2).Ally().shield(), 200);
  EXPECT_EQ(arena.Ally().mitigation_percent(), 14);
  EXPECT_EQ(arena.Ally().prism_ready_at_turn(), 2 + 3 + 1);
}

TEST(SafeguardPrism, ASwapLeavesARunningCooldownAsItWas) {
  Arena arena({.party = AdaAt(500), .relics = Prisms(1), .foes = Mob(20, 1)});
  ASSERT_OK(arena.Step(2).Swap(R"({"safeguard_prism":{"cooldown_turns":2}})"));
  EXPECT_THAT(TurnsOnWhichItFires(arena, 11), ElementsAre(7, 9, 11));
}

}  // namespace
}  // namespace scoresheet::relics
