#include <set>

#include "tests/engine/games/constructs/arena.h"

namespace scoresheet::constructs {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(ConstructsSkills, AttackStrikeBlastAndChaosBlastDrawOnTheirOwnColours) {
  for (const auto& [skill, damage] : std::map<std::string, int>{
           {"attack", 200}, {"strike", 100}, {"blast", 300}, {"chaos_blast", 100 + 300}}) {
    Arena arena({{0, {skill}}});
    arena.Play({{0, skill, 3}});
    EXPECT_EQ(arena.Life(3), 1000 - damage) << skill;
  }
}

TEST(ConstructsSkills, SpreadVariesDamageOverItsWholeRange) {
  std::set<int64_t> seen;
  for (int seed = 0; seed < 20; ++seed) {
    Arena arena({{0, {"strike"}}}, {.skills = {{"strike", R"("power":100,"spread":1)"}},
                                    .seed = std::to_string(seed)});
    arena.Play({{0, "strike", 3}});
    EXPECT_EQ(1000 - arena.Life(3), arena.table().Effects("roll", "spread").at(0).value);
    seen.insert(1000 - arena.Life(3));
  }
  EXPECT_THAT(seen, ElementsAre(99, 100, 101));
}

TEST(ConstructsSkills, StunCostsTwoTurnsWhetherOrNotItsTargetHasActed) {
  Arena early({{0, {"stun"}}}, {.default_skills = true, .speed_step = 15});
  early.Play({{0, "stun", 5}});
  EXPECT_EQ(early.table().Effects("fizzle").at(0).Text("reason"), "is stunned");
  EXPECT_REFUSED(early.Try({5, "heal", 5}), ILLEGAL_EVENT, "construct 5 is stunned");
  EXPECT_EQ(early.TurnsLost(5), 2);

  Arena late({{5, {"stun"}}});
  late.Play({{5, "stun", 0}});
  late.Play();
  EXPECT_EQ(late.TurnsLost(0), 2);
}

TEST(ConstructsSkills, HexStunsLongerThanStunAndRuinMoreBriefly) {
  const auto turns = [](const std::string& skill) {
    Arena arena({{0, {skill}}}, {.default_skills = true});
    arena.Play({{0, skill, 3}});
    const Effect status = arena.table().Effects("status", skill).at(0);
    EXPECT_EQ(status.Text("status"), "stun");
    return status.Number("turns");
  };
  EXPECT_GT(turns("hex"), 2);
  EXPECT_LT(turns("ruin"), 2);
}

TEST(ConstructsSkills, RuinStunsTheWholeEnemyTeam) {
  Arena arena({{0, {"ruin"}}});
  arena.Play({{0, "ruin"}});
  EXPECT_THAT(arena.Casters(), ElementsAre(0, 1, 2));
}

TEST(ConstructsSkills, BuffAndHasteRaiseSpeedAndDebuffAndSlowLowerIt) {
  for (const auto& [skill, target, speed] : std::vector<std::tuple<std::string, int, int>>{
           {"buff", 2, 120}, {"haste", 2, 120}, {"debuff", 4, 30}, {"slow", 4, 30}}) {
    Arena arena({{0, {skill}}});
    arena.Play({{0, skill, target}});
    arena.Play();
    EXPECT_EQ(arena[target].speed(), speed) << skill;
    arena.Play();
    EXPECT_EQ(arena[target].speed(), 100 - 10 * target) << skill;
  }
}

TEST(ConstructsSkills, HasteAndSlowOutdoTheirBaseSkills) {
  Arena arena({{0, {"buff"}}, {1, {"haste"}}, {3, {"debuff"}}, {4, {"slow"}}},
              {.default_skills = true});
  arena.Play({{0, "buff", 0}, {1, "haste", 1}, {3, "debuff", 2}, {4, "slow", 2}});
  const auto size = [&](const char* skill) {
    return arena.table().Effects("status", skill).at(0).value;
  };
  EXPECT_GT(size("haste"), size("buff"));
  EXPECT_LT(size("slow"), size("debuff"));
}

TEST(ConstructsSkills, BlockLowersDamageForTwoTurns) {
  Arena arena({{0, {"block"}}, {3, {"strike"}}},
              {.skills = {{"block", R"("speed":10,"percent":50)"}}});
  arena.Play({{0, "block"}, {3, "strike", 0}});
  arena.Play({{3, "strike", 0}});
  EXPECT_EQ(arena.Life(0), 900);
  arena.Play({{3, "strike", 0}});
  EXPECT_EQ(arena.Life(0), 800);
}

TEST(ConstructsSkills, StrangleStunsAndWoundsEachTurn) {
  Arena arena({{0, {"strangle"}}});
  arena.Play({{0, "strangle", 3}});
  EXPECT_EQ(arena.Life(3), 900);
  EXPECT_EQ(arena.TurnsLost(3), 2);
  EXPECT_EQ(arena.Life(3), 800);
}

TEST(ConstructsSkills, EmpowerAndAmplifyRaiseDamageOfOneColour) {
  for (const auto& [skill, damage] :
       std::map<std::string, int>{{"empower", 150 + 300}, {"amplify", 100 + 450}}) {
    Arena arena({{0, {skill}}, {1, {"chaos_blast"}}});
    arena.Play({{0, skill, 1}, {1, "chaos_blast", 3}});
    EXPECT_EQ(arena.Life(3), 1000 - damage) << skill;
  }
}

TEST(ConstructsSkills, RestrictAndSilenceBarSkillsOfOneColour) {
  for (const auto& [skill, barred, free] : std::vector<std::array<std::string, 3>>{
           {"restrict", "strike", "blast"}, {"silence", "blast", "strike"}}) {
    Arena arena({{0, {skill}}, {3, {"strike", "blast", "hex"}}});
    arena.Play({{0, skill, 3}, {3, barred, 0}});
    EXPECT_EQ(arena.Life(0), 1000);
    EXPECT_REFUSED(arena.Try({3, barred, 0}), ILLEGAL_EVENT, "cannot use");
    EXPECT_REFUSED(arena.Try({3, "hex", 0}), ILLEGAL_EVENT, "cannot use");
    EXPECT_OK(arena.Try({3, free, 0}));
  }
}

TEST(ConstructsSkills, CounterHitsBackOnceAtEachAttacker) {
  Arena arena({{0, {"counter"}}, {3, {"chaos_blast"}}, {4, {"curse"}}});
  arena.Play({{0, "counter"}, {3, "chaos_blast", 0}, {4, "curse", 0}});
  EXPECT_EQ(arena.Life(0), 600);
  EXPECT_EQ(arena.Life(3), 900);
  EXPECT_EQ(arena.Life(4), 1000);
}

TEST(ConstructsSkills, HealRestoresLifeUpToTheMax) {
  Arena arena({{0, {"blast"}}});
  arena.Play({{0, "blast", 3}, {4, "heal", 3}});
  EXPECT_EQ(arena.Life(3), 900);
  arena.Play({{4, "heal", 3}});
  EXPECT_EQ(arena.Life(3), 1000);
}

TEST(ConstructsSkills, BreakStunsAndRaisesDamageTaken) {
  Arena arena({{0, {"break"}}, {1, {"strike"}}});
  arena.Play({{0, "break", 3}, {1, "strike", 3}});
  EXPECT_EQ(arena.Life(3), 850);
  EXPECT_EQ(arena.TurnsLost(3), 2);
}

TEST(ConstructsSkills, TriageHealsEachTurn) {
  Arena arena({{0, {"blast"}}, {1, {"blast"}}, {4, {"triage"}}});
  arena.Play({{0, "blast", 3}, {1, "blast", 3}, {4, "triage", 3}});
  EXPECT_EQ(arena.Life(3), 600);
  arena.Play();
  arena.Play();
  EXPECT_EQ(arena.Life(3), 800);
}

TEST(ConstructsSkills, PurgeStripsBuffsAndLeavesDebuffs) {
  Arena arena({{0, {"block"}}, {3, {"curse"}}, {4, {"purge"}}});
  arena.Play({{0, "block"}, {3, "curse", 0}, {4, "purge", 0}});
  ASSERT_EQ(arena[0].statuses_size(), 1);
  EXPECT_EQ(arena[0].statuses(0).skill(), "curse");
}

TEST(ConstructsSkills, PurifyStripsDebuffsAndHealsInFull) {
  Arena arena({{0, {"decay"}}, {1, {"blast"}}, {3, {"counter"}}, {4, {"purify"}}});
  arena.Play({{0, "decay", 3}, {1, "blast", 3}, {3, "counter"}, {4, "purify", 3}});
  EXPECT_EQ(arena.Life(3), 900);
  ASSERT_EQ(arena[3].statuses_size(), 1);
  EXPECT_EQ(arena[3].statuses(0).skill(), "counter");
}

TEST(ConstructsSkills, ReflectTurnsASkillBackOnlyOnce) {
  Arena arena({{0, {"reflect"}}, {3, {"reflect", "blast"}}});
  arena.Play({{0, "reflect"}, {3, "reflect"}});
  arena.Play({{3, "blast", 0}});
  EXPECT_EQ(arena.Life(0), 1000);
  EXPECT_EQ(arena.Life(3), 700);
}

TEST(ConstructsSkills, AbsorbTurnsDamageIntoPowerThatOutlastsIt) {
  Arena arena({{0, {"absorb", "strike"}}, {3, {"blast"}}});
  arena.Play({{0, "absorb", 0}, {3, "blast", 0}});
  arena.Play();
  EXPECT_THAT(arena[0].statuses(), IsEmpty());
  arena.Play({{0, "strike", 3}});
  EXPECT_EQ(arena.Life(3), 1000 - (100 + 150));
}

TEST(ConstructsSkills, CurseLowersDamageDealt) {
  Arena arena({{0, {"curse"}}, {3, {"blast"}}});
  arena.Play({{0, "curse", 3}, {3, "blast", 0}});
  EXPECT_EQ(arena.Life(0), 850);
}

TEST(ConstructsSkills, ElectrifyWoundsAttackersEachTurn) {
  Arena arena({{0, {"electrify"}}, {3, {"strike"}}});
  arena.Play({{0, "electrify"}, {3, "strike", 0}});
  EXPECT_EQ(arena.Life(3), 700);
  arena.Play();
  arena.Play();
  EXPECT_EQ(arena.Life(3), 400);
}

TEST(ConstructsSkills, BanishedConstructCannotActOrBeTargeted) {
  Arena arena({{0, {"banish"}}, {1, {"strike"}}});
  arena.Play({{0, "banish", 3}, {1, "strike", 3}});
  EXPECT_EQ(arena.Life(3), 1000);
  EXPECT_REFUSED(arena.Try({1, "strike", 3}), ILLEGAL_EVENT, "cannot be targeted");
  EXPECT_REFUSED(arena.Try({4, "heal", 3}), ILLEGAL_EVENT, "cannot be targeted");
  EXPECT_EQ(arena.TurnsLost(3), 2);
}

TEST(ConstructsSkills, SustainHoldsAtOneLifeUntilItEnds) {
  Arena arena({{0, {"sustain"}}, {3, {"blast"}}},
              {.skills = {{"blast", R"("speed":10,"power":1000)"}}});
  arena.Play({{0, "sustain", 1}, {3, "blast", 1}});
  arena.Play({{3, "blast", 1}});
  EXPECT_EQ(arena.Life(1), 1);
  arena.Play({{3, "blast", 1}});
  EXPECT_EQ(arena.Life(1), 0);
}

TEST(ConstructsSkills, InterceptTakesHostileSkillsAimedAtAllies) {
  Arena arena({{0, {"intercept"}}, {1, {"haste"}}, {3, {"blast"}}});
  arena.Play({{0, "intercept"}, {1, "haste", 2}, {3, "blast", 1}});
  EXPECT_EQ(arena.Life(0), 700);
  EXPECT_EQ(arena.Life(1), 1000);
  EXPECT_EQ(arena[2].speed(), 120);
}

TEST(ConstructsSkills, DecayWoundsEachTurnAndCutsHealing) {
  Arena arena({{0, {"decay"}}});
  arena.Play({{0, "decay", 3}});
  arena.Play({{4, "heal", 3}});
  EXPECT_EQ(arena.Life(3), 1000 - 300 + 100 - 300);
}

TEST(ConstructsSkills, SiphonDrainsLifeToItsCaster) {
  Arena arena({{0, {"siphon"}}, {3, {"chaos_blast"}}});
  arena.Play({{0, "siphon", 3}, {3, "chaos_blast", 0}});
  EXPECT_EQ(arena.Life(3), 700);
  EXPECT_EQ(arena.Life(0), 1000 - 400 + 300);
}

TEST(ConstructsSkills, LifeShieldsUntilItIsUsedUp) {
  Arena arena({{0, {"life"}}, {3, {"strike"}}, {4, {"blast"}}});
  arena.Play({{0, "life"}, {3, "strike", 0}, {4, "blast", 0}});
  EXPECT_EQ(arena.Life(0), 1000 - 100 - 300 + 200);
  EXPECT_THAT(arena[0].statuses(), IsEmpty());
}

TEST(ConstructsSkills, InvertSwapsHealingAndDamage) {
  Arena arena({{0, {"invert", "strike"}}});
  arena.Play({{0, "invert", 3}, {4, "heal", 3}});
  EXPECT_EQ(arena.Life(3), 800);
  arena.Play({{0, "strike", 3}});
  EXPECT_EQ(arena.Life(3), 900);
}

TEST(ConstructsSkills, RechargeRestoresLifeAndShortensOtherCooldowns) {
  Arena arena({{0, {"hex", "recharge"}}, {3, {"chaos_blast"}}},
              {.skills = {{"hex", R"("cooldown":5)"},
                          {"recharge", R"("cooldown":3,"power":100,"turns":2)"}}});
  arena.Play({{0, "hex", 4}, {3, "chaos_blast", 0}});
  arena.Play({{0, "recharge"}});
  EXPECT_EQ(arena.Life(0), 900);
  EXPECT_EQ(arena[0].skills(1).cooldown(), 5 - 1 - 2);
  EXPECT_EQ(arena[0].skills(2).cooldown(), 3);
}

TEST(ConstructsSkills, OneSkillsStatusIsRenewedAndSeveralSkillsAddUpToTheFloor) {
  Arena arena({{0, {"slow"}}, {1, {"slow", "debuff"}}});
  arena.Play({{0, "slow", 4}, {1, "slow", 4}});
  EXPECT_EQ(arena[4].speed(), 30);
  arena.Play({{1, "debuff", 4}});
  EXPECT_EQ(arena[4].speed(), 6);
}

}  // namespace
}  // namespace scoresheet::constructs
