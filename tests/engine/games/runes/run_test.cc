// Floors, the shop, setups and swaps.

#include "tests/engine/games/runes/delve.h"

namespace scoresheet::runes {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

std::vector<std::string> MonstersOf(const v1::State& state) {
  std::vector<std::string> monsters;
  for (const v1::Monster& monster : state.monsters()) {
    monsters.push_back(fmt::format("{},{}:{}", monster.row(), monster.col(), monster.damage()));
  }
  return monsters;
}

absl::Status OpenEverySafeTile(Delve& run) {
  const auto secrets = run.View<v1::State>();
  std::vector<std::string> marks(secrets.board().begin(), secrets.board().end());
  for (const v1::Monster& monster : secrets.monsters()) marks[monster.row()][monster.col()] = 'M';
  for (int row = 0; row < std::ssize(marks); ++row) {
    for (int col = 0; col < std::ssize(marks[row]); ++col) {
      if (marks[row][col] == 'M' || run.state().board(row)[col] != '#') continue;
      RETURN_IF_ERROR(run.Reveal(row, col));
    }
  }
  return absl::OkStatus();
}

TEST(Floors, ARunStartsWithThreeLivesNoGoldAndNothingOpen) {
  const v1::State state = Delve("{}").state();
  EXPECT_EQ(state.floor(), 1);
  EXPECT_EQ(state.lives(), 3);
  EXPECT_EQ(state.max_lives(), 3);
  EXPECT_EQ(state.gold(), 0);
  EXPECT_EQ(state.slots(), 3);
  EXPECT_THAT(state.board(), Each("#########"));
}

// Dealt with Python and the openssl command, following docs/reference/games/runes.md.
TEST(Floors, TheSeedDealsTheDocumentedLayout) {
  EXPECT_THAT(MonstersOf(Delve("{}").View<v1::State>()),
              ElementsAre("1,3:1", "3,4:1", "3,5:1", "4,6:1", "5,8:1", "6,4:1", "7,7:1"));
}

TEST(Floors, GrowAsTheRulesSayAndTheTenthWins) {
  const int monsters[] = {7, 10, 12, 15, 17, 20, 22, 25, 27, 30};
  const int top_damage[] = {1, 2, 2, 3, 3, 4, 4, 5, 5, 6};
  Delve run("{}");
  int gold = 0;
  for (int floor = 1; floor <= 10; ++floor) {
    SCOPED_TRACE(floor);
    const auto state = run.View<v1::State>();
    const int side = 8 + floor;
    ASSERT_EQ(state.board_size(), side);
    ASSERT_EQ(state.board(0).size(), side);
    EXPECT_EQ(state.monsters_size(), monsters[floor - 1]);
    for (const v1::Monster& monster : state.monsters()) {
      EXPECT_LE(monster.damage(), top_damage[floor - 1]);
    }
    ASSERT_OK(OpenEverySafeTile(run));
    gold += side * side - monsters[floor - 1] + 10 * floor;
    EXPECT_EQ(run.state().gold(), gold);
    if (floor < 10) {
      ASSERT_OK(run.NextFloor());
    }
  }
  EXPECT_EQ(run.fold().outcome(), (Outcome{scoresheet::v1::END_REASON_RULES, {0}, "cleared"}));
}

TEST(Floors, SidesAndMonstersStopAtTheirLimits) {
  const auto state = Delve("{}", R"({"dungeon":{"rows":{"base":40},"columns":{"base":40},
                                                "monsters":{"base":999}}})")
                         .View<v1::State>();
  EXPECT_EQ(state.board_size(), 20);
  EXPECT_EQ(state.board(0).size(), 30);
  EXPECT_EQ(state.monsters_size(), 180);
}

TEST(Floors, TheCentreIsSafeEvenWhenNothingElseIs) {
  Delve run("{}", R"({"dungeon":{"rows":{"limit":4},"columns":{"limit":5},
                                 "monsters":{"base":99},"max_monster_percent":99}})");
  ASSERT_OK(run.Reveal(2, 2));
  EXPECT_THAT(run.state().board(), ElementsAre("#####", "#####", "##8##", "#####"));
  EXPECT_EQ(run.state().phase(), v1::PHASE_SHOPPING);
}

TEST(Reveal, FloodsUpToTheNumbersAndPaysForEachSafeTile) {
  Delve run(R"({"boards":[["...2.","...1.","....."]]})");
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_THAT(run.state().board(), ElementsAre("002##", "002##", "001##"));
  EXPECT_EQ(run.state().gold(), 9);
}

TEST(Reveal, AnOpenMonsterPaysNothingAndStillStopsAFlood) {
  Delve run(R"({"boards":[["1...1."]]})");
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_EQ(run.state().gold(), 0);
  ASSERT_OK(run.Reveal(0, 1));
  EXPECT_THAT(run.state().board(), ElementsAre("M1####"));
  EXPECT_THAT(MonstersOf(run.state()), ElementsAre("0,0:1"));
}

TEST(Reveal, AFlagStaysClosedAndStopsTheFloodUntilLifted) {
  Delve run(R"({"boards":[["....."]]})");
  ASSERT_OK(run.Flag(0, 2));
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_THAT(run.state().board(), ElementsAre("00F##"));
  EXPECT_REFUSED(run.Reveal(0, 2), ILLEGAL_EVENT, "(0, 2) is flagged");
  ASSERT_OK(run.Flag(0, 2));
  ASSERT_OK(run.Reveal(0, 2));
  EXPECT_EQ(run.state().gold(), 15);
}

TEST(Reveal, WhatCannotBeDoneNowIsRefusedWithTheCause) {
  Delve run(R"({"gold":999,"boards":[[".1."]]})");
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_REFUSED(run.Reveal(0, 0), ILLEGAL_EVENT, "(0, 0) is already open");
  EXPECT_REFUSED(run.Flag(0, 0), ILLEGAL_EVENT, "(0, 0) is already open");
  EXPECT_REFUSED(run.Reveal(0, 3), ILLEGAL_EVENT,
                 "off the board, which runs from (0, 0) to (0, 2)");
  EXPECT_REFUSED(run.Act(0, R"({"flag":{"row":4294967295}})"), ILLEGAL_EVENT, "off the board");
  EXPECT_REFUSED(run.BuyShield(), ILLEGAL_EVENT, "the shop opens when the floor is cleared");
  EXPECT_REFUSED(run.Reroll(), ILLEGAL_EVENT, "the shop opens when the floor is cleared");
  EXPECT_REFUSED(run.NextFloor(), ILLEGAL_EVENT, "open every safe tile");
  EXPECT_REFUSED(run.Act(0, "{}"), INVALID_REQUEST, "expected one of reveal");
  ASSERT_OK(run.Reveal(0, 2));
  EXPECT_REFUSED(run.Reveal(0, 1), ILLEGAL_EVENT, "this floor is cleared");
}

// In the first shop with `gold` in hand. Clearing the floor paid 11 of it.
Delve InShop(int gold, std::string_view runes, const std::string& profile = "{}") {
  Delve run(fmt::format(R"({{"gold":{},"runes":[{}],"boards":[["1."]]}})", gold - 11, runes),
            profile);
  EXPECT_OK(run.Reveal(0, 0));
  EXPECT_OK(run.Reveal(0, 1));
  return run;
}

constexpr char kEverythingOnOffer[] = R"({"shop":{"offers":7}})";

std::vector<std::string> Offers(const Delve& run) {
  const v1::State state = run.state();
  std::vector<std::string> offers;
  for (const v1::Shop::Offer& offer : state.shop().offers()) {
    offers.push_back(fmt::format("{} {}", offer.rune(), offer.price()));
  }
  return offers;
}

// Drawn with Python and the openssl command, following docs/reference/games/runes.md.
TEST(Shopping, ThreeOffersComeFromTheSeedAndARerollDrawsAgain) {
  Delve run = InShop(50, "");
  EXPECT_THAT(Offers(run), ElementsAre("hardy 35", "iron-skin 55", "second-chance 125"));
  EXPECT_EQ(run.Effects("offered").at(0).Number("stage"), 1);
  ASSERT_OK(run.Reroll());
  EXPECT_THAT(Offers(run), ElementsAre("second-chance 125", "iron-skin 55", "hardy 35"));
}

TEST(Shopping, OffersRunesNotWornAndThoseThatStack) {
  EXPECT_THAT(Offers(InShop(11, R"("hardy","iron-skin")", kEverythingOnOffer)),
              UnorderedElementsAre("hardy 35", "shield-bearer 40", "undying 150", "stone-skin 40",
                                   "lucky-charm 60", "second-chance 125"));
}

TEST(Shopping, SellsOneRuneAVisitEvenAfterAReroll) {
  Delve run = InShop(200, "");
  EXPECT_REFUSED(run.Buy("undying"), ILLEGAL_EVENT, "Undying is not on offer");
  EXPECT_REFUSED(run.Buy("hardy", 0), ILLEGAL_EVENT, "a slot is free");
  ASSERT_OK(run.Buy("hardy"));
  EXPECT_THAT(run.Trace(),
              ElementsAre("purchase hardy 35", "gained hardy 1", "relic_effect hardy 1"));
  EXPECT_EQ(run.state().gold(), 165);
  EXPECT_EQ(run.state().lives(), 3);
  EXPECT_EQ(run.state().max_lives(), 4);
  ASSERT_OK(run.Reroll());
  EXPECT_REFUSED(run.Buy("iron-skin"), ILLEGAL_EVENT, "only one rune a visit");
}

TEST(Shopping, WithFullSlotsARuneReplacesOneForHalfAsMuchAgain) {
  Delve run = InShop(100, R"("stone-skin","hardy","undying")", kEverythingOnOffer);
  EXPECT_REFUSED(run.Buy("iron-skin"), ILLEGAL_EVENT, "name the slot to replace, from 0 to 2");
  EXPECT_REFUSED(run.Buy("iron-skin", 3), ILLEGAL_EVENT, "from 0 to 2");
  EXPECT_REFUSED(run.Buy("second-chance", 1), ILLEGAL_EVENT, "costs 187 gold, and you have 100");
  ASSERT_OK(run.Buy("iron-skin", 1));
  EXPECT_EQ(run.state().gold(), 100 - 82);
  EXPECT_THAT(run.state().runes(), ElementsAre("stone-skin", "iron-skin", "undying"));
  EXPECT_EQ(run.state().max_lives(), 3);
}

TEST(Shopping, APotionCostsThirtyAndAShieldForty) {
  Delve run = InShop(149, "");
  ASSERT_OK(run.BuyPotion());
  EXPECT_EQ(run.state().lives(), 3);
  EXPECT_REFUSED(run.BuyPotion(), ILLEGAL_EVENT, "full lives");
  ASSERT_OK(run.BuyShield());
  ASSERT_OK(run.BuyShield());
  EXPECT_REFUSED(run.BuyShield(), ILLEGAL_EVENT, "costs 40 gold, and you have 39");
  ASSERT_OK(run.NextFloor());
  EXPECT_EQ(run.state().shields(), 2);
}

TEST(Shopping, RerollsRiseByTwentyFiveUntilTheNextVisit) {
  Delve run = InShop(300, "");
  for (const int left : {250, 175, 75}) {
    ASSERT_OK(run.Reroll());
    EXPECT_EQ(run.state().gold(), left);
  }
  EXPECT_REFUSED(run.Reroll(), ILLEGAL_EVENT, "costs 125 gold");
  ASSERT_OK(run.NextFloor());
  ASSERT_OK(OpenEverySafeTile(run));
  EXPECT_EQ(run.state().shop().reroll_price(), 50);
}

TEST(Setups, AMistakeIsNamedWithItsPlace) {
  const std::pair<std::string, std::string_view> cases[] = {
      {R"({"lives":0})", "setup.lives: 0 is outside the range 1 to"},
      {R"({"gold":-1})", "setup.gold: -1 is outside"},
      {R"({"runes":["hardy","hardly"]})", R"(setup.runes[1]: there is no rune "hardly")"},
      {R"({"runes":["undying","undying"]})", "setup.runes[1]: undying does not stack"},
      {R"({"boards":[["."],["12"]]})", "setup.boards[1]: a board needs a safe tile"},
      {R"({"boards":[["..","."]]})", "setup.boards[0][1]: this row has 1 tiles, but the first"},
      {R"({"boards":[[".0"]]})", "setup.boards[0][0]: column 1"},
      {R"({"boards":[[]]})", "this is 0 by 0"},
      {R"({"boards":[)" + Corridor(65) + "]}", "1 to 64 rows and columns"},
  };
  for (const auto& [setup, message] : cases) {
    EXPECT_REFUSED(test::Table::Start(Rules(), {.setup = setup}), INVALID_REQUEST, message);
  }
}

TEST(Profiles, ANumberOutOfRangeIsRefusedByItsPath) {
  EXPECT_REFUSED(test::Table::Start(Rules(), {.profile = R"({"dungeon":{"rows":{"limit":0}}})"}),
                 INVALID_PROFILE, "dungeon.rows.limit: 0 is outside the range 1 to 64");
}

TEST(Swapping, NewNumbersApplyAfterTheNextActionAndTheFloorStays) {
  Delve run(R"({"lives":20,"runes":["iron-skin","hardy"],"boards":[["88."]]})");
  ASSERT_OK(run.Swap(R"({"iron_skin":{"reduction_percent":50},"hardy":{"lives":5}})"));
  ASSERT_OK(run.Reveal(0, 0));
  EXPECT_EQ(run.state().lives(), 15);
  EXPECT_EQ(run.state().max_lives(), 25);
  ASSERT_OK(run.Reveal(0, 1));
  EXPECT_EQ(run.state().lives(), 11);
}

TEST(Swapping, AWeakerHardyCapsTheLives) {
  Delve run(R"({"runes":["hardy","hardy"]})");
  ASSERT_OK(run.Swap(R"({"hardy":{"lives":0}})"));
  ASSERT_OK(run.Flag(0, 0));
  EXPECT_EQ(run.state().lives(), 3);
}

}  // namespace
}  // namespace scoresheet::runes
