#include <set>

#include "tests/engine/games/constructs/arena.h"

namespace scoresheet::constructs {
namespace {

using testing::ElementsAre;

TEST(ConstructsOrder, SkillSpeedIsTheConstructsTimesTheSkillsAtEveryTier) {
  for (const std::string strike : {"strike", "strike_t2", "strike_t3", "strike_life_t3"}) {
    Arena arena({{4, {strike}}}, {.skills = {{"strike", R"("speed":14)"}}});
    arena.Play({{4, strike, 0}});
    EXPECT_THAT(arena.Casters(), ElementsAre(0, 1, 4, 2, 3, 5));
    EXPECT_EQ(arena.table().Effects("cast", "strike").at(0).value, 60 * 14);
  }
}

TEST(ConstructsOrder, TiesGoByASeededRoll) {
  const auto order = [](int seed) {
    Arena arena({}, {.speed_step = 0, .seed = std::to_string(seed)});
    arena.Play();
    EXPECT_EQ(arena.table().Effects("roll", "order").size(), 5);
    return arena.Casters();
  };
  std::set<int64_t> firsts;
  for (int seed = 0; seed < 40; ++seed) firsts.insert(order(seed).front());
  EXPECT_EQ(firsts.size(), 6);
  EXPECT_EQ(order(1), order(1));
}

TEST(ConstructsOrder, FallenConstructNeitherCastsNorIsHitAgain) {
  Arena arena({{0, {"blast"}}, {1, {"strike"}}, {3, {"strike"}}},
              {.skills = {{"blast", R"("speed":10,"power":1000)"}}});
  arena.Play({{0, "blast", 3}, {1, "strike", 3}, {3, "strike", 0}});
  EXPECT_THAT(arena.Casters(), ElementsAre(0, 2, 4, 5));
  EXPECT_EQ(arena.Life(0), 1000);
}

TEST(ConstructsDuel, RefusesBadChoices) {
  Arena arena({{0, {"strike"}}});
  EXPECT_REFUSED(arena.Try({0, "strike", 1}), ILLEGAL_EVENT, "needs an enemy");
  EXPECT_REFUSED(arena.Try({0, "heal", 4000}), ILLEGAL_EVENT, "needs an ally");
  EXPECT_REFUSED(arena.Try({0, "blast", 3}), ILLEGAL_EVENT, "does not wear");
  EXPECT_REFUSED(arena.Try({0, "red", 3}), ILLEGAL_EVENT, "does not wear");
  EXPECT_REFUSED(arena.table().Act(1, CastJson(0, "strike", 3)), ILLEGAL_EVENT, "not yours");
  EXPECT_REFUSED(arena.table().Act(0, R"({"ready":{}})"), ILLEGAL_EVENT, "only cast");
  EXPECT_OK(arena.Try({0, "strike", 3}));
  EXPECT_REFUSED(arena.Try({0, "strike", 4}), ILLEGAL_EVENT, "already chosen");
}

TEST(ConstructsDuel, CooldownBarsASkillForThatManyTurns) {
  Arena arena({{0, {"strike"}}}, {.skills = {{"strike", R"("cooldown":2)"}}});
  arena.Play({{0, "strike", 3}});
  arena.Play();
  EXPECT_REFUSED(arena.Try({0, "strike", 3}), ILLEGAL_EVENT, "cooldown");
  arena.Play();
  EXPECT_OK(arena.Try({0, "strike", 3}));
}

TEST(ConstructsDuel, TurnLimitGivesTheDuelToTheGreaterShareOfLife) {
  // Seat 0 has more life left, but a smaller share of its max.
  Arena arena({{0, {"life_spec_t3", "life_spec_t3"}}, {3, {"strike"}}},
              {.profile = R"("turn_limit":2)"});
  arena.Play({{3, "strike", 0}});
  EXPECT_GT(arena.Life(0), 1000);
  arena.Play();
  EXPECT_EQ(arena.table().Effects("duel_won", "turn_limit").at(0).target, "seat 1");
  EXPECT_EQ(arena.state().phase(), v1::PHASE_WORKSHOP);
  EXPECT_EQ(arena[0].life(), arena[0].max_life());
}

TEST(ConstructsDuel, ThreeDuelsWinTheMatch) {
  Arena arena({{0, {"blast"}}, {1, {"blast"}}, {2, {"blast"}}},
              {.skills = {{"blast", R"("speed":10,"power":1000)"}}});
  for (int duel = 1; duel <= 3; ++duel) {
    arena.Play({{0, "blast", 3}, {1, "blast", 4}, {2, "blast", 5}});
    ASSERT_EQ(arena.table().fold().finished(), duel == 3);
    EXPECT_EQ(arena.state().teams(0).wins(), duel);
    for (Seat seat = 0; seat < 2 && duel < 3; ++seat) {
      ASSERT_OK(arena.table().Act(seat, R"({"ready":{}})"));
    }
  }
  EXPECT_THAT(arena.table().fold().outcome()->winners, ElementsAre(0));
  EXPECT_EQ(arena.table().Effects("class_result", "technology").at(0).value, 1);
  EXPECT_EQ(arena.table().Effects("class_result", "non_violence").at(0).value, 0);
}

TEST(ConstructsDuel, SwapChangesTheNextCastAndLeavesStatusesAlone) {
  Arena arena({{0, {"slow", "attack"}}});
  arena.Play({{0, "slow", 4}});
  ASSERT_OK(arena.table().Swap(R"({"skills":{"attack":{"power":10},"slow":{"percent":1}}})"));
  arena.Play({{0, "attack", 3}});
  EXPECT_EQ(arena.Life(3), 980);
  EXPECT_EQ(arena[4].speed(), 30);
}

TEST(ConstructsTiers, HigherTiersHitHarderLastLongerAndComeBackSooner) {
  const Arena::Options options = {
      .skills = {{"strangle", R"("speed":10,"power":100,"turns":2,"cooldown":4)"}},
      .profile = R"("tiers":{"t2":{"power_percent":150,"extra_turns":0,"cooldown_cut":1},
                             "t3":{"power_percent":250,"extra_turns":1,"cooldown_cut":2}})"};
  for (const auto& [skill, damage, turns, cooldown] :
       std::vector<std::tuple<std::string, int, int, int>>{
           {"strangle", 100, 2, 4}, {"strangle_t2", 150, 2, 3}, {"strangle_t3", 250, 3, 2}}) {
    Arena arena({{0, {skill}}}, options);
    arena.Play({{0, skill, 3}});
    EXPECT_EQ(arena.Life(3), 1000 - damage);
    EXPECT_EQ(arena[0].skills(0).cooldown(), cooldown);
    EXPECT_EQ(arena.TurnsLost(3), turns);
  }
}

constexpr char kRoundSpecs[] = R"("tiers":{"t2":{"spec_percent":200}},"specs":{
    "damage":{"plain":10},"speed":{"plain":20},
    "life":{"plain":30,"coloured":10,"pure_step":1,"mixed_step":5}})";

TEST(ConstructsSpecs, RaiseDamageSpeedAndLifeAndSaySo) {
  Arena arena({{0, {"strike", "damage_spec", "damage_spec_t2", "speed_spec", "life_spec"}}},
              {.profile = kRoundSpecs});
  EXPECT_EQ(arena.table().Effects("relic_effect").size(), 4);
  EXPECT_EQ(arena.table().Effects("relic_effect", "damage_spec_t2").at(0).value, 20);
  EXPECT_EQ(arena[0].speed(), 120);
  EXPECT_EQ(arena[0].max_life(), 1300);
  arena.Play({{0, "strike", 3}});
  EXPECT_EQ(arena.Life(3), 870);
}

TEST(ConstructsSpecs, ColouredSpecGrowsAsTheTeamReachesFiveTenAndTwenty) {
  // The spec itself is 2 red. A Hex adds 1 for each tier, and a Strike 2.
  for (const auto& [others, red, life] :
       std::vector<std::tuple<std::vector<std::string>, int, int>>{
           {{"strike"}, 4, 1100},
           {{"hex_t3"}, 5, 1110},
           {{"strike_t3", "hex"}, 9, 1110},
           {{"strike_t3", "strike"}, 10, 1120},
           {{"strike_t3", "counter_t3", "strike_t2", "hex"}, 19, 1120},
           {{"strike_t3", "counter_t3", "empower_t3"}, 20, 1130}}) {
    const Arena arena({{0, {"life_spec_rr"}}, {1, others}}, {.profile = kRoundSpecs});
    EXPECT_EQ(arena.state().teams(0).colours().red(), red);
    EXPECT_EQ(arena[0].max_life(), life) << red;
  }
}

TEST(ConstructsSpecs, SpecOfTwoColoursNeedsBothAtAThreshold) {
  const Arena red_only({{0, {"life_spec_rb", "strike_t3"}}}, {.profile = kRoundSpecs});
  EXPECT_EQ(red_only[0].max_life(), 1100);
  const Arena both({{0, {"life_spec_rb", "strike_t3", "blast_t2"}}}, {.profile = kRoundSpecs});
  EXPECT_EQ(both[0].max_life(), 1150);
}

int64_t RelicValue(Arena& arena, std::string_view hybrid) {
  return arena.table().Effects("relic_effect", hybrid).at(0).value;
}

TEST(ConstructsHybrids, EnemyDamageAddsABlowThatMayCrit) {
  for (const auto& [chance, bonus] : std::map<int, int>{{0, 50}, {100, 150}}) {
    Arena arena(
        {{0, {"strike_damage"}}},
        {.profile = fmt::format(
             R"("hybrids":{{"enemy_damage":{{"power":25,"crit_chance":{},"crit_percent":300}}}})",
             chance)});
    arena.Play({{0, "strike_damage", 3}});
    EXPECT_EQ(arena.Life(3), 1000 - 100 - bonus);
    EXPECT_EQ(RelicValue(arena, "strike_damage"), bonus);
    EXPECT_EQ(arena.table().Effects("roll", "crit").at(0).Flag("crit"), chance == 100);
  }
}

TEST(ConstructsHybrids, EnemySpeedAlsoSlows) {
  Arena arena({{0, {"strike_speed"}}}, {.profile = R"("hybrids":{"enemy_speed":{"percent":25}})"});
  arena.Play({{0, "strike_speed", 4}});
  EXPECT_EQ(arena.Life(4), 900);
  EXPECT_EQ(arena[4].speed(), 45);
  EXPECT_EQ(RelicValue(arena, "strike_speed"), 25);
}

TEST(ConstructsHybrids, EnemyLifeAlsoCutsHealing) {
  Arena arena({{0, {"blast_life"}}}, {.profile = R"("hybrids":{"enemy_life":{"percent":75}})"});
  arena.Play({{0, "blast_life", 3}, {4, "heal", 3}});
  EXPECT_EQ(arena.Life(3), 1000 - 300 + 50);
  EXPECT_EQ(RelicValue(arena, "blast_life"), 75);
}

TEST(ConstructsHybrids, AllyDamageAlsoHealsAFifthOfTheCastersMaxLife) {
  Arena arena({{0, {"blast"}}, {1, {"blast"}}, {4, {"heal_damage", "life_spec"}}},
              {.profile = kRoundSpecs});
  arena.Play({{0, "blast", 3}, {1, "blast", 3}, {4, "heal_damage", 3}});
  EXPECT_EQ(arena.Life(3), 400 + 200 + 1300 / 5);
  EXPECT_EQ(RelicValue(arena, "heal_damage"), 260);
}

TEST(ConstructsHybrids, AllySpeedAlsoSpeedsUpAndAddsToHaste) {
  Arena arena({{0, {"haste_speed"}}}, {.profile = R"("hybrids":{"ally_speed":{"percent":25}})"});
  arena.Play({{0, "haste_speed", 0}});
  EXPECT_EQ(arena[0].speed(), 175);
  EXPECT_EQ(RelicValue(arena, "haste_speed"), 25);
}

TEST(ConstructsHybrids, AllyLifeAlsoRaisesMaxLifeForTwoTurns) {
  Arena arena({{0, {"counter_life"}}}, {.profile = R"("hybrids":{"ally_life":{"percent":25}})"});
  arena.Play({{0, "counter_life"}});
  EXPECT_EQ(RelicValue(arena, "counter_life"), 25);
  EXPECT_EQ(arena[0].max_life(), 1250);
  EXPECT_EQ(arena.Life(0), 1250);
  arena.Play();
  EXPECT_EQ(arena[0].max_life(), 1000);
  EXPECT_EQ(arena.Life(0), 1000);
}

TEST(ConstructsHybrids, AllNinetyFollowTheRuleForTheirSpecsAndAim) {
  const std::set<std::string_view> friendly = {
      "empower", "counter", "heal",      "triage",  "reflect", "absorb", "electrify",
      "purify",  "sustain", "intercept", "amplify", "life",    "haste",  "recharge"};
  int hybrids = 0;
  for (size_t number = kBaseSkills; number < kSkills; ++number) {
    const bool ally = friendly.contains(SkillAt(number).id);
    for (const char* specs : {"damage", "speed", "life"}) {
      const std::string id = fmt::format("{}_{}", SkillAt(number).id, specs);
      Arena arena({{0, {id}}});
      arena.Play({{0, id, ally ? 0 : 3}});
      EXPECT_EQ(arena.table().Effects("relic_effect", id).at(0).Text("rule"),
                fmt::format("{}_{}", ally ? "ally" : "enemy", specs));
      ++hybrids;
    }
  }
  EXPECT_EQ(hybrids, 90);
}

}  // namespace
}  // namespace scoresheet::constructs
