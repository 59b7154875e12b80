// Chess under a profile: the modifiers, the presets and swaps.

#include "engine/core/conformance.h"
#include "engine/core/json.h"
#include "engine/core/playout.h"
#include "engine/games/chess/fen.h"
#include "engine/games/chess/moves.h"
#include "engine/games/chess/notation.h"
#include "tests/engine/games/chess/board.h"

namespace scoresheet::chess {
namespace {

using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// As "source=value".
std::vector<std::string> Listed(const Board& board, std::string_view kind = "relic_effect") {
  std::vector<std::string> lines;
  for (const Effect& effect : board.Effects(kind)) {
    lines.push_back(fmt::format("{}={}", effect.source, effect.value));
  }
  return lines;
}

// White attacks d5 while Black's king shuffles.
int AttacksToTake(Board& board) {
  for (int attacks = 1; attacks < 20; ++attacks) {
    EXPECT_OK(board.Try("Rxd5"));
    if (board.At("d5").id() == "d1") return attacks;
    EXPECT_OK(board.Try(attacks % 2 == 1 ? "Kh7" : "Kh8"));
  }
  return 0;
}

// What one attack deals to a piece with these sources of resistance.
uint32_t DamageWith(const std::vector<int>& resistances) {
  v1::Profile profile;
  for (const int resistance : resistances) {
    v1::InstanceEntry& entry = *profile.add_per_instance();
    entry.set_square("d5");
    entry.set_damage_resistance_permille(resistance);
  }
  Board board(kRookAndKnight, ToJson(profile));
  EXPECT_OK(board.Try("Rxd5"));
  return 1000 - board.At("d5").hp_milli();
}

TEST(ChessHp, AKnightWithThreeMoreFallsToTheFourthAttack) {
  Board board(kRookAndKnight, R"({"per_type":[{"color":"BLACK","piece":"KNIGHT","hp_bonus":3}]})");
  EXPECT_EQ(AttacksToTake(board), 4);
}

TEST(ChessHp, AQueenWithHalfResistanceFallsToTheSecondAttack) {
  Board board(kRookAndQueen, OnSquare("d5", R"("damage_resistance_permille":500)"));
  EXPECT_EQ(AttacksToTake(board), 2);
  EXPECT_THAT(Listed(board), ElementsAre("damage_resistance_permille=500"));
}

TEST(ChessHp, BonusesAddToTheBaseAndLeaveAtLeastOne) {
  const Board board("", R"({"presets":["piece-hp"],
    "per_type":[{"color":"WHITE","piece":"ROOK","hp_bonus":3}],
    "per_instance":[{"square":"a1","hp_bonus":-1},{"square":"h1","hp_bonus":-10}]})");
  EXPECT_EQ(board.At("a1").max_hp_milli(), 4000);
  EXPECT_EQ(board.At("h1").max_hp_milli(), 1000);
  EXPECT_EQ(board.At("a8").max_hp_milli(), 2000);
}

TEST(ChessHp, ResistancesMultiplyAndRoundDownOnce) {
  EXPECT_EQ(DamageWith({500, 500}), 250);
  EXPECT_EQ(DamageWith({333, 333, 333}), 296);       // 296.74
  EXPECT_EQ(DamageWith(std::vector(12, 100)), 282);  // 282.43; rounding each time gives 280.
  EXPECT_EQ(DamageWith({0, 1}), 999);
  EXPECT_EQ(DamageWith({999, 999}), 1);
  EXPECT_EQ(DamageWith({10, 1000}), 0);
}

TEST(ChessHp, AnAttackThatIsSurvivedMovesNothingAndCostsNoRights) {
  Board board("4k3/8/8/7n/8/8/8/4K2R w K - 7 9", OnSquare("h5", R"("hp_bonus":1)"));
  EXPECT_EQ(board.San("h1h5"), "Rxh5");
  ASSERT_OK(board.Try("Rxh5"));
  EXPECT_EQ(board.Fen(), "4k3/8/8/7n/8/8/8/4K2R b K - 0 9");
  EXPECT_THAT(Listed(board, "damage"), ElementsAre("rook=1000"));
  EXPECT_THAT(Listed(board), ElementsAre("hp_bonus=1000"));
}

TEST(ChessHp, AnAttackWithoutDamageLetsTheFiftyMoveCountRun) {
  Board board("4k3/8/8/3n4/4P3/8/8/4K3 w - - 7 9",
              OnSquare("d5", R"("damage_resistance_permille":1000)"));
  ASSERT_OK(board.Try("exd5"));
  EXPECT_EQ(board.Fen(), "4k3/8/8/3n4/4P3/8/8/4K3 b - - 8 9");
}

TEST(ChessHp, APawnWhoseVictimSurvivesDoesNotPromote) {
  Board board("1n5k/P7/8/8/8/8/8/K7 w", Preset("piece-hp"));
  EXPECT_EQ(board.San("axb8=Q"), "axb8");
  ASSERT_OK(board.Try("axb8=Q"));
  EXPECT_EQ(board.At("a7").piece(), v1::PIECE_TYPE_PAWN);
  EXPECT_THAT(Listed(board), ElementsAre("piece-hp=1000"));
}

TEST(ChessHp, EnPassantIsAnAttackLikeAnyOther) {
  constexpr char kFen[] = "4k3/8/8/3pP3/8/8/8/4K3 w - d6";
  Board board(kFen, Preset("piece-hp"));
  ASSERT_OK(board.Try("exd6"));
  EXPECT_THAT(board.Fen(), StartsWith("4k3/8/8/3pP3/8/8/8/4K3 b - -"));
  EXPECT_EQ(board.At("d5").hp_milli(), 1000);
  EXPECT_FALSE(
      Board(kFen, OnSquare("d5", R"("capture_flags":["CANNOT_BE_CAPTURED"])")).Try("exd6").ok());
}

TEST(ChessHp, LegalityGoesByThePositionThatResults) {
  // Wounding the checker leaves the check, and a pinned piece that stays put keeps the pin.
  EXPECT_REFUSED(Board("7k/8/8/8/8/8/1b6/K7 w", Preset("piece-hp")).Try("Kxb2"), ILLEGAL_EVENT,
                 "leaves the white king in check");
  EXPECT_OK(Board("4r2k/8/8/8/8/2p5/4N3/4K3 w", Preset("piece-hp")).Try("Nxc3"));
}

TEST(ChessRange, LimitsMovesUnlessABonusExtendsThem) {
  Board board("7k/8/8/8/8/8/8/RR2K3 w", R"({"name":"Tough knights","presets":["short-range"],
    "per_type":[{"color":"WHITE","piece":"KNIGHT","hp_bonus":3}],
    "per_instance":[{"square":"a1","range_bonus":1,"damage_resistance_permille":500}]})");
  EXPECT_REFUSED(board.Try("Rb5"), ILLEGAL_EVENT, "the rook on b1 has a range of only 3");
  EXPECT_REFUSED(board.Try("Ra6"), ILLEGAL_EVENT, "the rook on a1 has a range of only 4");
  ASSERT_OK(board.Try("Ra5"));
  EXPECT_THAT(Listed(board), ElementsAre("range_bonus=1"));
  EXPECT_OK(board.Play("Kh7 Rae5"));  // The entry follows the piece.
}

TEST(ChessRange, LimitsChecksAndPinsButNotCastling) {
  EXPECT_FALSE(Board("7k/8/8/4r3/8/8/8/4K3 w", Preset("short-range")).State().check());
  EXPECT_TRUE(Board("7k/8/8/8/4r3/8/8/4K3 w", Preset("short-range")).State().check());
  EXPECT_OK(Board("7k/8/8/4r3/8/8/4N3/4K3 w", Preset("short-range")).Try("Nc3"));
  EXPECT_OK(Board("7k/8/8/8/8/8/8/KR6 w", Preset("short-range")).Try("Re1"));
  EXPECT_OK(Board("7k/8/8/8/8/8/8/RK6 w Q", Preset("short-range"), true).Try("O-O-O"));
  EXPECT_OK(Board("7k/8/8/8/8/8/8/KR6 w K", Preset("short-range"), true).Try("O-O"));
}

TEST(ChessDirections, AreSeenFromTheOwnersSide) {
  const std::array<const char*, 3> cases[] = {
      {"FORWARD", "d5", "d3"},     {"BACKWARD", "d3", "d5"},    {"LEFT", "c4", "e4"},
      {"RIGHT", "e4", "c4"},       {"DIAGONAL_FL", "c5", "e3"}, {"DIAGONAL_FR", "e5", "c3"},
      {"DIAGONAL_BL", "c3", "e5"}, {"DIAGONAL_BR", "e3", "c5"}};
  for (const auto& [direction, white, black] : cases) {
    const std::string profile = OnSquare("d4", fmt::format(R"("directions":["{}"])", direction));
    Board board("7k/8/8/8/3N4/8/8/K7 w", profile);
    EXPECT_FALSE(board.Try(fmt::format("N{}", black)).ok()) << direction;
    EXPECT_OK(board.Try(fmt::format("N{}", white))) << direction;
    EXPECT_THAT(Listed(board), ElementsAre("directions=1"));
    EXPECT_OK(Board("7k/8/8/8/3n4/8/8/K7 b", profile).Try(fmt::format("N{}", black))) << direction;
  }
}

TEST(ChessDirections, NeitherCaptureNorCheck) {
  const std::string profile = OnSquare("d4", R"("directions":["FORWARD"])");
  EXPECT_FALSE(Board("7k/8/8/3p4/3N4/8/8/K7 w", profile).Try("Nxd5").ok());
  EXPECT_FALSE(Board("8/8/8/3k4/3N4/8/8/K7 b", profile).State().check());
}

TEST(ChessDirections, APawnsStepIsAPawnMoveAndCanPromote) {
  Board board("7k/8/1P6/8/8/8/8/K7 w - - 9 9", OnSquare("b6", R"("directions":["DIAGONAL_FR"])"));
  EXPECT_EQ(board.San("c7"), "bc7");
  ASSERT_OK(board.Try("b6c7"));
  EXPECT_THAT(board.Fen(), HasSubstr(" 0 9"));
  ASSERT_OK(board.Play("Kh7 c7d8n"));
  EXPECT_EQ(board.At("d8").piece(), v1::PIECE_TYPE_KNIGHT);
}

TEST(ChessDirections, APawnBackOnItsSecondRankDoubleStepsAndPositionsRepeat) {
  Board board("7k/8/8/8/8/4P3/8/K7 w", OnSquare("e3", R"("directions":["BACKWARD"])"));
  ASSERT_OK(board.Play("e2 Kh7 e3 Kh8 e2 Kh7 e3 Kh8"));
  EXPECT_EQ(board.State().claimable_draw(), "threefold repetition");
  EXPECT_OK(board.Play("e2 Kh7 e4"));
}

TEST(ChessDirections, ABishopThatCanChangeColourIsMaterialEnough) {
  constexpr char kFen[] = "4k3/8/8/8/8/8/8/b1B1K3 w";
  EXPECT_FALSE(Board(kFen, OnSquare("c1", R"("directions":["LEFT"])")).Claim().ok());
  EXPECT_OK(Board(kFen, OnSquare("c1", R"("directions":["DIAGONAL_FL"])")).Claim());
}

TEST(ChessCaptureFlags, OwnPiecesMayBeTakenButNotTheKing) {
  Board board("", OnSquare("d1", R"("capture_flags":["CAN_CAPTURE_OWN"])"));
  EXPECT_REFUSED(board.Try("Qxe1"), ILLEGAL_EVENT, "own king");
  ASSERT_OK(board.Try("Qxd2"));
  EXPECT_EQ(board.State().pieces_size(), 31);
  EXPECT_THAT(Listed(board), ElementsAre("capture_flags=1"));
}

TEST(ChessCaptureFlags, AKingMovingOntoItsRookCastlesWhereItCan) {
  const std::string profile = OnSquare("b1", R"("capture_flags":["CAN_CAPTURE_OWN"])");
  EXPECT_EQ(Board("7k/8/8/8/8/8/8/RK6 w Q", profile, true).San("b1a1"), "O-O-O");
  EXPECT_EQ(Board("7k/8/8/8/8/8/8/RKN5 w Q", profile, true).San("b1a1"), "Kxa1");
}

TEST(ChessCaptureFlags, AnUncapturablePieceBlocksAndMates) {
  const std::string profile = OnSquare("d5", R"("capture_flags":["CANNOT_BE_CAPTURED"])");
  EXPECT_REFUSED(Board(kRookAndKnight, profile).Try("Rxd5"), ILLEGAL_EVENT, "cannot be captured");
  EXPECT_FALSE(Board(kRookAndKnight, profile).Try("Rd6").ok());
  Board board("7k/8/8/3q4/8/8/8/1K6 b", profile);
  ASSERT_OK(board.Play("Qd2 Ka1 Qb2"));
  EXPECT_EQ(board.State().ending(), "checkmate");
}

TEST(ChessPromotion, ThePerInstanceEntryDecides) {
  Board board("8/PP6/8/7k/8/8/8/K7 w", R"({
    "per_type":[{"color":"WHITE","piece":"PAWN","promotion":"ROOK"}],
    "per_instance":[{"square":"a7","promotion":"KNIGHT"}]})");
  EXPECT_EQ(board.San("b8"), "b8=R");
  EXPECT_REFUSED(board.Try("a8=R"), ILLEGAL_EVENT, "always becomes a knight");
  ASSERT_OK(board.Try("a8"));
  EXPECT_EQ(board.At("a8").piece(), v1::PIECE_TYPE_KNIGHT);
  EXPECT_THAT(Listed(board), ElementsAre("promotion=1"));
}

TEST(ChessPromotion, ADisabledPawnStaysOneAndNoSwapPromotesIt) {
  Board board("8/P7/8/7k/8/8/8/K7 w", OnSquare("a7", R"("promotion":"DISABLED")"));
  EXPECT_REFUSED(board.Try("a8=Q"), ILLEGAL_EVENT, "disabled");
  ASSERT_OK(board.Swap(OnSquare("a7", R"("promotion":"QUEEN")")));
  ASSERT_OK(board.Try("a8"));
  EXPECT_EQ(board.At("a8").piece(), v1::PIECE_TYPE_PAWN);
}

TEST(ChessPromotion, KeepsWoundsAndTheInstanceEntryAndTakesTheNewTypes) {
  Board board("8/P6r/8/7k/8/8/8/K7 b", R"({"per_instance":[{"square":"a7","hp_bonus":1}],
    "per_type":[{"color":"WHITE","piece":"PAWN","hp_bonus":1},
                {"color":"WHITE","piece":"QUEEN","hp_bonus":5}]})");
  ASSERT_OK(board.Play("Rxa7 a8=Q"));
  EXPECT_EQ(board.At("a8").max_hp_milli(), 7000);
  EXPECT_EQ(board.At("a8").hp_milli(), 6000);
}

TEST(ChessFirstBlood, ThereIsNoCheckAndTheThirdAttackOnAKingWins) {
  Board board("3k4/p7/8/8/8/8/8/K2R4 w", Preset("first-blood"));
  ASSERT_OK(board.Play("Rxd8 a6 Rxd8"));
  EXPECT_THAT(Listed(board), ElementsAre("first-blood=1000"));
  EXPECT_FALSE(board.State().check());
  ASSERT_OK(board.Play("a5 Rxd8"));
  EXPECT_EQ(board.State().ending(), "king captured");
  EXPECT_THAT(board.fold().outcome().value().winners, ElementsAre(0));
}

TEST(ChessFirstBlood, AttacksDoNotStopCastlingAndMaterialIsNeverInsufficient) {
  EXPECT_OK(Board("k3rrr1/8/8/8/8/8/8/4K2R w K", Preset("first-blood")).Try("O-O"));
  EXPECT_FALSE(Board("4k3/8/8/8/8/8/8/4K3 w", Preset("first-blood")).Claim().ok());
}

TEST(ChessSwaps, KeepWoundsAndNeverKill) {
  const std::string tough = OnSquare("d5", R"("hp_bonus":3)");
  Board board(kRookAndKnight, tough);
  EXPECT_THAT(Listed(board, "gained"), ElementsAre("hp_bonus=1"));
  ASSERT_OK(board.Play("Rxd5 Kh7"));
  ASSERT_OK(board.Swap("{}"));
  ASSERT_OK(board.Try("Rxd5"));  // Still under the old profile.
  EXPECT_THAT(Listed(board, "lost"), ElementsAre("hp_bonus=0"));
  EXPECT_EQ(board.At("d5").hp_milli(), 1);
  ASSERT_OK(board.Swap(tough));
  ASSERT_OK(board.Try("Kh8"));
  EXPECT_EQ(board.At("d5").hp_milli(), 2000);
}

TEST(ChessSwaps, OneThatLeavesTheMoverInCheckIsDropped) {
  Board board("4r2k/8/8/8/8/8/P7/4K3 w", Preset("short-range"));
  ASSERT_OK(board.Swap("{}"));
  ASSERT_OK(board.Try("a3"));
  ASSERT_EQ(board.Effects("swap_dropped").size(), 1);
  EXPECT_THAT(Rules().Describe(board.Effects("swap_dropped")[0]),
              HasSubstr("White, who just moved"));
  EXPECT_FALSE(board.Try("Re2").ok());
}

TEST(ChessSwaps, MateIsJudgedAfterwards) {
  constexpr char kBackRank[] = "7k/6pp/8/8/R7/8/8/K7 w";
  Board spared(kBackRank);
  ASSERT_OK(spared.Swap(Preset("short-range")));
  ASSERT_OK(spared.Try("Ra8"));
  EXPECT_FALSE(spared.fold().finished());

  Board mated("7k/6pp/8/R7/8/8/8/K7 w", Preset("short-range"));
  ASSERT_OK(mated.Swap("{}"));
  ASSERT_OK(mated.Try("Ra8"));
  EXPECT_EQ(mated.State().ending(), "checkmate");
}

TEST(ChessRepetition, ComparesModifiers) {
  const auto claim_after_swap_to = [](const std::string& profile) {
    Board board;
    EXPECT_OK(board.Play("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1"));
    EXPECT_OK(board.Swap(profile));
    EXPECT_OK(board.Try("Ng8"));
    return board.State().claimable_draw();
  };
  EXPECT_EQ(claim_after_swap_to(OnSquare("a1", R"("hp_bonus":1)")), "");
  EXPECT_EQ(claim_after_swap_to(OnSquare("a1", R"("hp_bonus":0)")), "threefold repetition");
}

TEST(ChessRepetition, ComparesHp) {
  const auto claim_with = [](const char* values) {
    Board board(kRookAndKnight, OnSquare("d5", values));
    EXPECT_OK(board.Play("Rxd5 Kh7 Rxd5 Kh8 Rxd5 Kh7 Rxd5 Kh8"));
    return board.State().claimable_draw();
  };
  EXPECT_EQ(claim_with(R"("hp_bonus":9,"directions":["LEFT"])"), "");
  EXPECT_EQ(claim_with(R"("damage_resistance_permille":1000)"), "threefold repetition");
}

TEST(ChessRepetition, AnEndlessShuffleKeepsTheStateSmallAndRestorable) {
  Board board("7k/8/8/8/8/8/8/K6N w");
  for (int round = 0; round < 150; ++round) ASSERT_OK(board.Play("Ka2 Kh7 Ka1 Kh8"));
  const std::string snapshot = board.fold().Snapshot();
  EXPECT_LT(snapshot.size(), 2500);
  EXPECT_EQ(Must(Fold::Restore(board.fold().terms(), snapshot)).digest(), board.fold().digest());
}

TEST(ChessModifiedMoves, ModifiersThatChangeNothingGiveThePublishedCount) {
  const auto idle = Modifiers::From(As<v1::Profile>(*ProfileOf(OnSquare("a1", R"("hp_bonus":0)"))));
  Position kiwipete =
      Must(ParseFen("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -", false));
  kiwipete.SetModifiers(*idle);
  ASSERT_TRUE(kiwipete.modified());
  EXPECT_EQ(Perft(kiwipete, 4), 4'085'603);
}

TEST(ChessModifiedMoves, AreListedJustWhenTheyLeaveNoCheckAndReadBackFromSan) {
  const auto modifiers = Modifiers::From(As<v1::Profile>(*ProfileOf(kEverything)));
  Random random(Sha256({"modified moves"}));
  for (int game = 0; game < 12; ++game) {
    Position position = Chess960Position(game * 79);
    position.SetModifiers(*modifiers);
    for (int turn = 0; turn < 400 && HasLegalMove(position); ++turn) {
      for (const Square from : Squares(position.pieces(position.to_move()))) {
        for (const Square to : Squares(Reach(position, from))) {
          Position next = position;
          next.Play(Move(from, to));
          ASSERT_NE(KeepsKingSafe(position, from, to), next.InCheck(position.to_move()));
        }
      }
      const std::vector<Move> moves = LegalMoves(position);
      for (const Move move : moves) {
        ASSERT_EQ(Must(ResolveMove(position, ToSan(position, move))), move) << ToFen(position);
      }
      position.Play(moves[random.Below("move", moves.size())]);
    }
  }
}

TEST(ChessConformance, HoldsUnderModifiersAndSwaps) {
  ConformanceOptions options{.profile = kEverything,
                             .swaps = {Preset("first-blood"), "{}", kEverything},
                             .matches = 2,
                             .max_turns = 150};
  EXPECT_OK(CheckConformance(Rules(), options));
  options.setup = R"({"fen":"rk5r/1P4P1/8/3pP3/8/8/1p4p1/1R3KR1 w KQkq d6","chess960":true})";
  EXPECT_OK(CheckConformance(Rules(), options));
}

TEST(ChessBot, MatesInOneAndTakesAHangingQueen) {
  const auto choice = [](const char* fen) {
    Board board(fen);
    EXPECT_OK(board.Send(Playout(board.fold(), {}).Next(board.fold()).value()));
    return board.State().last_move();
  };
  EXPECT_EQ(choice("7k/6pp/8/8/R6n/8/8/K7 w"), "a4a8");
  EXPECT_EQ(choice(kRookAndQueen), "d1d5");
}

TEST(ChessDrawing, MarksAndListsModifiedPieces) {
  Board board(kRookAndKnight, OnSquare("d5", R"("damage_resistance_permille":750)"));
  ASSERT_OK(board.Try("Rxd5"));
  const std::string drawing = Rules().Draw(board.State());
  EXPECT_THAT(drawing, HasSubstr("5 | .  .  .  n* .  .  .  .  |\n"));
  EXPECT_THAT(drawing, HasSubstr("* d5 black knight: HP 0.75/1, resistance 0.75\n"));
  EXPECT_THAT(drawing, HasSubstr("Black to move"));
}

}  // namespace
}  // namespace scoresheet::chess
