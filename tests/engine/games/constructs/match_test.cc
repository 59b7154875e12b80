#include <set>

#include "engine/core/conformance.h"
#include "engine/core/json.h"
#include "engine/core/payload.h"
#include "engine/core/playout.h"
#include "engine/games/constructs/tuning.h"
#include "tests/engine/games/constructs/arena.h"

namespace scoresheet::constructs {
namespace {

using test::Must;
using test::Table;
using testing::ElementsAre;
using testing::HasSubstr;
using Ids = std::vector<std::string>;

constexpr char kReady[] = R"({"ready":{}})";

Table WithStash(const Ids& items, const std::string& profile = "{}") {
  const auto setup = fmt::format(R"({{"teams":[{{"stash":{{"items":{}}}}}]}})", JsonList(items));
  return Must(Table::Start(Rules(), {.setup = setup, .profile = profile}));
}

std::string CombineJson(const Ids& items) {
  return fmt::format(R"({{"combine":{{"items":{}}}}})", JsonList(items));
}

std::string FitJson(std::string_view verb, int construct, std::string_view item) {
  return fmt::format(R"({{"{}":{{"construct":{},"item":"{}"}}}})", verb, construct, item);
}

// What a stash of just these items combines into, or "nothing". The legal actions must agree.
std::string Combined(const Ids& items) {
  Table table = WithStash(items);
  const bool listed = std::ranges::any_of(
      table.fold().LegalActions(0).value(),
      [](const MessagePtr& action) { return As<v1::Action>(*action).has_combine(); });
  const bool accepted = table.Act(0, CombineJson(items)).ok();
  EXPECT_EQ(listed, accepted);
  if (!accepted) return "nothing";
  const v1::Bench bench = table.View<v1::State>().teams(0).bench();
  EXPECT_EQ(bench.stash_size(), 1);
  return bench.stash(0).item();
}

TEST(ConstructsWorkshop, BaseSkillAndTwoColoursCombineAsTheTableSays) {
  const Ids bases = {"attack", "stun", "buff", "debuff", "block"};
  const std::vector<Ids> rows = {
      {"red", "red", "strike", "strangle", "empower", "restrict", "counter"},
      {"green", "green", "heal", "break", "triage", "purge", "reflect"},
      {"blue", "blue", "blast", "ruin", "absorb", "curse", "electrify"},
      {"red", "green", "purify", "banish", "sustain", "slow", "intercept"},
      {"green", "blue", "decay", "silence", "amplify", "siphon", "life"},
      {"red", "blue", "chaos_blast", "hex", "haste", "invert", "recharge"}};
  for (const Ids& row : rows) {
    for (size_t base = 0; base < bases.size(); ++base) {
      EXPECT_EQ(Combined({row[1], bases[base], row[0]}), row[2 + base]);
    }
  }
}

TEST(ConstructsWorkshop, SpecsTiersAndHybridsHaveTheirRecipes) {
  for (const auto& [items, product] : std::map<Ids, std::string>{
           {{"blue", "speed_spec", "red"}, "speed_spec_rb"},
           {{"attack_t2", "red", "red"}, "strike_t2"},
           {{"strike", "strike", "strike"}, "strike_t2"},
           {{"life_spec_t2", "life_spec_t2", "life_spec_t2"}, "life_spec_t3"},
           {{"heal_life", "heal_life", "heal_life"}, "heal_life_t2"},
           {{"strike", "damage_spec_rr", "damage_spec_rr"}, "strike_damage"},
           {{"speed_spec_bb", "hex", "speed_spec_bb"}, "hex_speed"},
           {{"heal_t2", "life_spec_rg_t2", "life_spec_rg_t2"}, "heal_life_t2"},
           {{"strike_t3", "strike_t3", "strike_t3"}, "nothing"},
           {{"strike", "strike", "strike_t2"}, "nothing"},
           {{"red", "red", "red"}, "nothing"},
           {{"strike", "red", "red"}, "nothing"},
           {{"strike", "damage_spec_gb", "damage_spec_gb"}, "nothing"},
           {{"strike", "damage_spec", "damage_spec"}, "nothing"},
           {{"strike", "damage_spec_rr", "life_spec_rr"}, "nothing"},
           {{"strike_t2", "life_spec_rr", "life_spec_rr"}, "nothing"},
           {{"attack", "life_spec_rr", "life_spec_rr"}, "nothing"},
           {{"strike_life", "life_spec_rr", "life_spec_rr"}, "nothing"}}) {
    EXPECT_EQ(Combined(items), product) << JsonList(items);
  }
}

TEST(ConstructsWorkshop, RecipeIsStoredAlikeInAnyOrder) {
  Table one = WithStash({"attack", "red", "blue"});
  Table other = WithStash({"attack", "red", "blue"});
  ASSERT_OK(one.Act(0, CombineJson({"attack", "red", "blue"})));
  ASSERT_OK(other.Act(0, CombineJson({"blue", "attack", "red"})));
  EXPECT_EQ(one.log().back().body, other.log().back().body);
}

TEST(ConstructsWorkshop, FirstStashHasSixSkillsSixColoursAndSixSpecs) {
  const auto state = Must(Table::Start(Rules(), Table::Options())).View<v1::State>();
  for (const v1::TeamState& team : state.teams()) {
    std::map<ItemKind, int> counts;
    for (const v1::Pile& pile : team.bench().stash()) {
      counts[Item::Find(pile.item()).value()->kind] += pile.count();
    }
    EXPECT_EQ(counts, (std::map<ItemKind, int>{
                          {ItemKind::kSkill, 6}, {ItemKind::kColour, 6}, {ItemKind::kSpec, 6}}));
  }
}

TEST(ConstructsWorkshop, BuyingCostsCoinsAndNeedsStock) {
  Table table = WithStash({}, R"({"workshop":{"income":5,"prices":{"colours":3}}})");
  EXPECT_REFUSED(table.Act(0, R"({"buy":{"item":"strike"}})"), ILLEGAL_EVENT, "shop has no strike");
  EXPECT_REFUSED(table.Act(0, R"({"buy":{"item":"pink"}})"), ILLEGAL_EVENT, "no item called");
  ASSERT_OK(table.Act(0, R"({"buy":{"item":"red"}})"));
  EXPECT_EQ(table.Effects("gained", "red").at(0).Number("stacks"), 1);
  EXPECT_REFUSED(table.Act(0, R"({"buy":{"item":"red"}})"), ILLEGAL_EVENT,
                 "costs 3, and you have 2");
}

TEST(ConstructsWorkshop, ConstructsWearOnlyWhatFits) {
  Table table = WithStash({"strike", "strike", "blast", "red"}, R"({"skill_slots":1})");
  ASSERT_OK(table.Act(0, FitJson("equip", 0, "strike")));
  EXPECT_REFUSED(table.Act(0, FitJson("equip", 0, "strike")), ILLEGAL_EVENT, "already wears");
  EXPECT_REFUSED(table.Act(0, FitJson("equip", 0, "blast")), ILLEGAL_EVENT, "no free skill slot");
  EXPECT_REFUSED(table.Act(0, FitJson("equip", 1, "red")), ILLEGAL_EVENT, "bare colour");
  EXPECT_REFUSED(table.Act(0, FitJson("equip", 1, "hex")), ILLEGAL_EVENT, "stash has no hex");
  EXPECT_REFUSED(table.Act(0, FitJson("equip", 3, "blast")), ILLEGAL_EVENT, "not yours");
  EXPECT_REFUSED(table.Act(0, CombineJson({"red", "red", "attack"})), ILLEGAL_EVENT,
                 "does not hold");
  ASSERT_OK(table.Act(0, FitJson("unequip", 0, "strike")));
  ASSERT_OK(table.Act(0, FitJson("equip", 0, "blast")));
  ASSERT_OK(table.Act(0, kReady));
  EXPECT_REFUSED(table.Act(0, FitJson("equip", 1, "strike")), ILLEGAL_EVENT, "you are ready");
}

TEST(ConstructsWorkshop, ClassComesFromTheColoursWorn) {
  for (const auto& [items, name] : std::map<Ids, std::string>{{{"attack"}, "none"},
                                                              {{"strike"}, "nature"},
                                                              {{"life_spec_gg"}, "non_violence"},
                                                              {{"blast"}, "destruction"},
                                                              {{"strike", "blast"}, "chaos"},
                                                              {{"purify"}, "purity"},
                                                              {{"decay"}, "technology"},
                                                              {{"strike_t3", "hex"}, "nature"}}) {
    Table table = WithStash(items);
    for (const std::string& item : items) ASSERT_OK(table.Act(0, FitJson("equip", 1, item)));
    EXPECT_EQ(table.View<v1::State>().teams(0).constructs(1).class_name(), name);
  }
}

// All that seat 0 and a spectator can learn now, by looking or by trying.
std::string Observed(const Table& table) {
  std::string seen;
  for (const Viewer viewer : {Viewer::InSeat(0), Viewer::Spectator()}) {
    seen += ToJson(table.View<v1::State>(viewer));
    for (const Effect& effect : table.Effects()) {
      if (effect.audience.Includes(viewer)) seen += effect.ToString();
    }
  }
  const std::vector<MessagePtr> legal = table.fold().LegalActions(0).value();
  for (const MessagePtr& action : legal) seen += ToJson(*action);
  for (const char* item : {"strike", "blast", "block", "heal"}) {
    for (int construct = 0; construct < 6; ++construct) {
      for (const std::string& action : {CastJson(construct, item, 3), CastJson(0, item, construct),
                                        FitJson("unequip", construct, item)}) {
        Fold copy = Must(Fold::Restore(table.fold().terms(), table.fold().Snapshot()));
        scoresheet::v1::NewEvent request;
        *request.mutable_action() = JsonPayload(action);
        Event event = Must(copy.Resolve(request));
        seen += copy.Apply(event).ToString();
      }
    }
  }
  return seen;
}

TEST(ConstructsSecrets, OpponentsPendingChoicesLeaveNoTrace) {
  const Arena::Wardrobe wears = {{0, {"strike"}}, {3, {"blast", "block"}}};
  Arena one(wears);
  Arena other(wears);
  for (const auto& [this_one, that_one] :
       std::vector<std::array<Arena::Choice, 2>>{{{{3, "blast", 0}, {5, "heal", 3}}},
                                                 {{{4, "heal", 4}, {3, "block"}}},
                                                 {{{5, "heal", 5}, {4, "heal", 3}}}}) {
    ASSERT_OK(one.Try(this_one));
    ASSERT_OK(other.Try(that_one));
    EXPECT_EQ(Observed(one.table()), Observed(other.table()));
    EXPECT_NE(ToJson(one.table().View<v1::State>(Viewer::InSeat(1))),
              ToJson(other.table().View<v1::State>(Viewer::InSeat(1))));
  }
  one.Play();
  other.Play();
  EXPECT_NE(Observed(one.table()), Observed(other.table()));
}

TEST(ConstructsSecrets, OpponentsWorkshopLeavesNoTraceUntilTheDuel) {
  const auto start = [](const Ids& stash) {
    return Must(Table::Start(
        Rules(), {.setup = fmt::format(R"({{"teams":[{{}},{{"stash":{{"items":{}}}}}]}})",
                                       JsonList(stash))}));
  };
  Table one = start({"strike", "life_spec"});
  Table other = start({"attack", "blue"});
  EXPECT_EQ(Observed(one), Observed(other));
  for (const auto& [this_one, that_one] : std::vector<std::array<std::string, 2>>{
           {FitJson("equip", 3, "strike"), R"({"buy":{"item":"blue"}})"},
           {FitJson("equip", 4, "life_spec"), CombineJson({"attack", "blue", "blue"})},
           {R"({"buy":{"item":"red"}})", FitJson("equip", 5, "blast")},
           {kReady, kReady}}) {
    ASSERT_OK(one.Act(1, this_one));
    ASSERT_OK(other.Act(1, that_one));
    EXPECT_EQ(Observed(one), Observed(other));
  }
  EXPECT_FALSE(one.View<v1::State>(Viewer::InSeat(0)).teams(1).has_bench());
  ASSERT_OK(one.Act(0, kReady));
  EXPECT_EQ(one.View<v1::State>(Viewer::InSeat(0)).teams(1).constructs(0).skills(0).item(),
            "strike");
}

TEST(ConstructsCatalogue, ListsEveryItemWithARecipeThatMakesIt) {
  std::map<std::string, int> kinds;
  for (const auto& entry : Rules().Catalogue(DefaultProfile(), 1)) {
    ++kinds[entry.kind()];
    if (entry.recipe().empty()) continue;
    EXPECT_EQ(Combined({entry.recipe().begin(), entry.recipe().end()}), entry.id());
  }
  EXPECT_EQ(kinds, (std::map<std::string, int>{
                       {"colour", 3}, {"skill", 35 * 3}, {"spec", 21 * 3}, {"hybrid", 90 * 3}}));
}

TEST(ConstructsCatalogue, DescribesWithTheProfilesNumbers) {
  Profile profile = DefaultProfile();
  profile.mutable_skills()->mutable_heal()->set_power(110);
  profile.mutable_tiers()->mutable_t2()->set_power_percent(200);
  profile.mutable_specs()->mutable_life()->set_coloured(7);
  profile.mutable_specs()->mutable_life()->set_pure_step(2);
  std::map<std::string, std::string> texts;
  for (const auto& entry : Rules().Catalogue(profile, 1)) texts[entry.id()] = entry.description();
  EXPECT_THAT(texts["heal_damage_t2"], HasSubstr("220% of green power"));
  EXPECT_THAT(texts["heal_damage_t2"], HasSubstr("20% of the caster's max life"));
  EXPECT_THAT(texts["life_spec_rr"], HasSubstr("red: 9% from 5, 11% from 10, 13% from 20"));
}

TEST(ConstructsProfile, SkillsAreInTheOrderOfTheirRowsAndEachTierIsBetter) {
  for (int number = 0; number < int{kSkills}; ++number) {
    EXPECT_EQ(v1::Skills::descriptor()->field(number)->name(), SkillAt(number).id);
    for (const int tier : {2, 3}) {
      const SkillNumbers lower = NumbersOf(DefaultProfile(), Item::OfSkill(number, tier - 1));
      const SkillNumbers higher = NumbersOf(DefaultProfile(), Item::OfSkill(number, tier));
      EXPECT_TRUE(higher.power > lower.power || higher.turns > lower.turns ||
                  higher.cooldown < lower.cooldown)
          << SkillAt(number).id << " T" << tier;
    }
  }
}

TEST(ConstructsProfile, BadProfilesAndSetupsAreRefusedWithTheirPath) {
  for (const auto& [profile, path] : std::map<std::string, std::string>{
           {R"({"skills":{"hex":{"turns":21}}})", "skills.hex.turns"},
           {R"({"stats":{"life":{"low":9000}}})", "stats.life.low"},
           {R"({"specs":{"thresholds":{"second":30}}})", "specs.thresholds.second"},
           {R"({"turn_limit":0})", "turn_limit"}}) {
    EXPECT_REFUSED(Table::Start(Rules(), {.profile = profile}), INVALID_PROFILE, path);
  }
  for (const auto& [setup, path] : std::map<std::string, std::string>{
           {R"({"teams":[{},{},{}]})", "setup.teams"},
           {R"({"teams":[{},{"constructs":[{"life":0}]}]})", "setup.teams[1].constructs[0].life"},
           {R"({"teams":[{"constructs":[{"wears":["red"]}]}]})", "constructs[0].wears"},
           {R"({"teams":[{"stash":{"items":["pink"]}}]})", "setup.teams[0].stash"}}) {
    EXPECT_REFUSED(Table::Start(Rules(), {.setup = setup}), INVALID_REQUEST, path);
  }
}

TEST(ConstructsMatch, TeamsThatCannotActStillFinishByCoinTosses) {
  Table table = Must(Table::Start(Rules(), Table::Options()));
  for (int action = 0; action < 10 && !table.fold().finished(); ++action) {
    ASSERT_OK(table.Act(action % 2, kReady));
  }
  EXPECT_TRUE(table.fold().finished());
  EXPECT_EQ(table.Effects("roll", "tie").size(), 1);
}

TEST(ConstructsMatch, BotsPlayEveryClassAndCastEverySkill) {
  std::map<std::string, std::set<std::string>> sources;
  for (int match = 0; match < 1000 && (match < 30 || sources["cast"].size() < 35); ++match) {
    Table table = Must(Table::Start(Rules(), {.seed = std::to_string(match)}));
    Playout playout(table.fold(), Sha256({std::to_string(match)}));
    while (!table.fold().finished()) {
      ASSERT_OK(table.Send(playout.Next(table.fold()).value()));
      for (const Effect& effect : table.Effects()) sources[effect.kind].insert(effect.source);
    }
  }
  EXPECT_EQ(sources["cast"].size(), 35);
  EXPECT_THAT(sources["class_result"], ElementsAre("chaos", "destruction", "nature", "non_violence",
                                                   "purity", "technology"));
}

TEST(ConstructsMatch, Conforms) {
  EXPECT_OK(CheckConformance(
      Rules(), {.swaps = {R"({"skill_slots":1,"turn_limit":2,"workshop":{"prices":{"colours":9}}})",
                          R"({"skills":{"attack":{"power":1000}},"floor_percent":0})", "{}"},
                .matches = 2,
                .max_turns = 150}));
}

TEST(ConstructsMatch, ConformsToTheEndWithEveryNumberAtItsLimit) {
  const std::string giant = R"({"life":100000,"speed":100000,"red":100000,"blue":100000,"wears":[
      "absorb_life_t3","chaos_blast_damage_t3","siphon_speed_t3","life_spec_t3","damage_spec_t3"]})";
  const std::string team = fmt::format(R"({{"constructs":[{0},{0},{0}],"stash":{{}}}})", giant);
  EXPECT_OK(CheckConformance(Rules(), {.setup = fmt::format(R"({{"teams":[{0},{0}]}})", team),
                                       .profile = R"({
      "duels_to_win":1, "turn_limit":12, "workshop":{"income":0},
      "tiers":{"t3":{"power_percent":1000,"spec_percent":1000,"extra_turns":10}},
      "skills":{"absorb":{"percent":1000},"chaos_blast":{"power":1000,"spread":100,"speed":1000}},
      "specs":{"life":{"plain":1000},"damage":{"plain":1000}},
      "hybrids":{"ally_life":{"percent":1000},"enemy_speed":{"percent":1000}}})",
                                       .matches = 2}));
}

}  // namespace
}  // namespace scoresheet::constructs
