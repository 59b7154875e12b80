// What players are told about a profile: its problems, its sources and the catalogue.

#include "tests/engine/games/chess/board.h"

namespace scoresheet::chess {
namespace {

using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

// Each problem as "severity paths [fix]".
std::vector<std::string> Problems(std::string_view profile, const v1::Setup& setup = {}) {
  std::vector<std::string> lines;
  for (const auto& problem : Rules().Validate(*ProfileOf(profile), setup)) {
    std::string line = problem.severity() == scoresheet::v1::SEVERITY_ERROR ? "error" : "warning";
    for (const std::string& path : problem.paths()) line += " " + path;
    lines.push_back(problem.has_fix() ? line + " [" + problem.fix().description() + "]" : line);
  }
  return lines;
}

constexpr char kFaulty[] = R"({"presets":["fog"],
  "per_type":[
    {"color":"WHITE","piece":"KING","capture_flags":["EN_PASSANT","CANNOT_BE_CAPTURED"]},
    {"color":"BLACK","piece":"KNIGHT","hp_bonus":11,"range_bonus":1}],
  "per_instance":[{"square":"e8","damage_resistance_permille":1000},
                  {"square":"e4","hp_bonus":1},
                  {"square":"a1","promotion":"QUEEN","range_bonus":-1}]})";

TEST(ChessValidation, ReturnsEveryProblemWithItsEntryAndFix) {
  EXPECT_THAT(Problems(kEverything), IsEmpty());
  EXPECT_THAT(Problems(kFaulty),
              UnorderedElementsAre("error presets[0] [drop it]",
                                   "warning per_type[0].capture_flags[0] [remove it]",
                                   "error per_type[0].capture_flags[1] [drop it]",
                                   "error per_type[1].hp_bonus [clamp it to 10]",
                                   "warning per_type[1].range_bonus [remove it]",
                                   "error per_instance[0].damage_resistance_permille [drop it]",
                                   "warning per_instance[1] [remove it]",
                                   "warning per_instance[2].promotion [remove it]",
                                   "error per_instance[2].range_bonus [clamp it to 0]"));
}

TEST(ChessValidation, EachFixMendsItsOwnProblemAndNoOther) {
  const auto problems = Rules().Validate(*ProfileOf(kFaulty), v1::Setup());
  ASSERT_EQ(problems.size(), 9);
  for (const auto& problem : problems) {
    const MessagePtr mended = Must(WholeProfile(Rules(), problem.fix().profile()));
    const auto left = Rules().Validate(*mended, v1::Setup());
    EXPECT_EQ(left.size(), 8) << problem.message();
    for (const auto& other : left) EXPECT_NE(other.message(), problem.message());
  }
}

TEST(ChessValidation, APieceTakesTwelveValuesAndNoMore) {
  const auto with = [](const char* more) {
    return Problems(fmt::format(R"({{"per_type":[{{"color":"WHITE","piece":"ROOK","directions":[
      "FORWARD","BACKWARD","LEFT","RIGHT","DIAGONAL_FL","DIAGONAL_FR","DIAGONAL_BL","DIAGONAL_BR"]}}],
      "per_instance":[{{"square":"a1","hp_bonus":1,"range_bonus":1,
        "capture_flags":["CAN_CAPTURE_OWN","CANNOT_BE_CAPTURED"]{}}}]}})",
                                more));
  };
  EXPECT_THAT(with(""), IsEmpty());
  EXPECT_THAT(with(R"(,"damage_resistance_permille":1)"),
              ElementsAre("error per_instance[0] per_type[0]"));
}

TEST(ChessValidation, SomeErrorsOnlyAPersonCanMend) {
  EXPECT_THAT(Problems(R"({"per_type":[{"piece":"PAWN"}],"per_instance":[{"square":"z9"},
    {"square":"a2","promotion":"ROOK"},{"square":"a2","promotion":"QUEEN"}]})"),
              ElementsAre("error per_type[0]", "error per_instance[0].square",
                          "error per_instance[1].promotion per_instance[2].promotion"));
  v1::Setup kingless;
  kingless.set_fen("8/8/8/8/8/8/8/K7 w");
  EXPECT_THAT(Problems("{}", kingless), ElementsAre("error setup.fen"));
}

TEST(ChessValidation, ADrawnLayoutMayPutTheKingAnywhereButACorner) {
  v1::Setup drawn;
  drawn.set_chess960(true);
  constexpr char kValues[] = R"("range_bonus":1,"capture_flags":["CANNOT_BE_CAPTURED"])";
  EXPECT_THAT(Problems(OnSquare("a1", kValues), drawn), IsEmpty());
  EXPECT_THAT(Problems(OnSquare("b1", kValues), drawn),
              ElementsAre("error per_instance[0].capture_flags[0] [drop it]"));
}

TEST(ChessValidation, OnlyErrorsBlockCreatingAndProposing) {
  EXPECT_REFUSED(Board::Open("", kFaulty), INVALID_PROFILE, "per_type[1].hp_bonus");
  EXPECT_REFUSED(Board().Swap(kFaulty), INVALID_PROFILE, "a king cannot have");
  EXPECT_OK(Board::Open("", OnSquare("e4", R"("hp_bonus":1)")));
}

// Each attribute as "name=value combination: source value; ...".
std::vector<std::string> Inspected(const Board& board, std::string_view subject) {
  std::vector<std::string> lines;
  for (const auto& attribute : Must(board.fold().game().Inspect(subject, Viewer::Spectator()))) {
    std::string line =
        fmt::format("{}={} {}:", attribute.name(), attribute.value(), attribute.combination());
    for (const auto& source : attribute.sources()) {
      line += fmt::format(" {} {};", source.source(), source.value());
    }
    lines.push_back(line);
  }
  return lines;
}

TEST(ChessInspection, GivesEachSourceAndFollowsThePiece) {
  Board board(kRookAndKnight, R"({"presets":["short-range"],
    "per_type":[{"color":"WHITE","piece":"ROOK","hp_bonus":3,"directions":["LEFT"],
                 "damage_resistance_permille":500}],
    "per_instance":[{"square":"d1","hp_bonus":-1,"range_bonus":1,"directions":["RIGHT","LEFT"],
                     "damage_resistance_permille":500}]})");
  ASSERT_OK(board.Try("Rxd5"));
  EXPECT_THAT(
      Inspected(board, "d5"),
      ElementsAre(
          "max_hp=3 add: square d1 -1; white rooks +3; default 1;",
          "range=4 add: square d1 +1; preset short-range 3;",
          "directions=RIGHT, LEFT union: square d1 RIGHT; square d1 LEFT; white rooks LEFT; "
          "default none;",
          "capture_flags=none union: default none;",
          "promotion=not a pawn per-instance wins: default player's choice;",
          "damage_resistance=0.75 multiply: square d1 0.5; white rooks 0.5; default 0;"));
  EXPECT_EQ(Inspected(board, "id:d1"), Inspected(board, "d5"));
  for (const char* subject : {"d1", "id:d5", "id:", "rook"}) {
    EXPECT_REFUSED(board.fold().game().Inspect(subject, Viewer::Spectator()), UNKNOWN_NAME, "");
  }
}

TEST(ChessCatalogue, DescribesModifiersWithThePresetsNumbers) {
  const auto catalogue = Rules().Catalogue(*ProfileOf(Preset("short-range")), 1);
  ASSERT_EQ(catalogue.size(), 9);
  EXPECT_EQ(catalogue[1].id(), "range_bonus");
  EXPECT_THAT(catalogue[1].description(), HasSubstr("over 3 squares"));
}

}  // namespace
}  // namespace scoresheet::chess
