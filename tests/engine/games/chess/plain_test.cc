// With an empty profile the game is exactly chess.

#include <fstream>
#include <set>

#include "engine/core/conformance.h"
#include "engine/games/chess/fen.h"
#include "engine/games/chess/moves.h"
#include "engine/games/chess/notation.h"
#include "tests/engine/games/chess/board.h"

namespace scoresheet::chess {
namespace {

using test::Must;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

constexpr char kKiwipete[] = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -";

// The counts are those of chessprogramming.org/Perft_Results.
TEST(ChessPerft, MatchesWellKnownCounts) {
  EXPECT_EQ(Perft(StandardPosition(), 4), 197'281);
  EXPECT_EQ(Perft(Must(ParseFen(kKiwipete, false)), 4), 4'085'603);
  EXPECT_EQ(Perft(Must(ParseFen("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", false)), 5), 674'624);
}

// Checks each count of a published file up to `most_nodes`, and returns how many those were.
int CheckPerftFile(const std::filesystem::path& path, uint64_t most_nodes) {
  std::ifstream file(path);
  std::string fen;
  int checked = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("epd ")) fen = line.substr(4);
    if (!line.starts_with("perft ")) continue;
    int depth = 0;
    uint64_t nodes = 0;
    std::istringstream(line.substr(6)) >> depth >> nodes;
    if (nodes > most_nodes) continue;
    EXPECT_EQ(Perft(Must(ParseFen(fen, true)), depth), nodes) << fen << " at depth " << depth;
    ++checked;
  }
  return checked;
}

TEST(ChessPerft, MatchesPublishedCounts) {
  const auto tricky = test::PublishedData("perft/tricky.perft");
  const auto chess960 = test::PublishedData("perft/chess960.perft");
  if (!tricky || !chess960) GTEST_SKIP() << "the published move counts are absent";
  EXPECT_GT(CheckPerftFile(*tricky, 5'000'000), 60);
  EXPECT_GT(CheckPerftFile(*chess960, 100'000), 2'800);
}

TEST(ChessMoves, OfAllSixteenBitValuesOnlyTheListedMovesAreLegal) {
  for (const char* fen : {kKiwipete, "r3k3/1P6/8/3pP3/8/8/8/R3K2R w KQq d6"}) {
    const Position position = Must(ParseFen(fen, false));
    std::set<int> listed;
    std::set<int> accepted;
    for (const Move move : LegalMoves(position)) listed.insert(move.bits());
    for (int bits = 0; bits <= UINT16_MAX; ++bits) {
      if (IsLegal(position, Move::FromBits(bits))) accepted.insert(bits);
    }
    EXPECT_EQ(accepted, listed) << fen;
  }
}

TEST(ChessNotation, EveryMoveOfRandomGamesReadsBackFromSanAndUci) {
  Random random(Sha256({"notation"}));
  for (int game = 0; game < 20; ++game) {
    Position position = game % 2 == 0 ? StandardPosition() : Chess960Position(game * 47);
    for (int turn = 0; turn < 150 && HasLegalMove(position); ++turn) {
      const std::vector<Move> moves = LegalMoves(position);
      for (const Move move : moves) {
        ASSERT_EQ(Must(ResolveMove(position, ToSan(position, move))), move) << ToFen(position);
        ASSERT_EQ(Must(ResolveMove(position, ToUci(move))), move) << ToFen(position);
      }
      position.Play(moves[random.Below("move", moves.size())]);
    }
  }
}

TEST(ChessNotation, ReadsWhatPeopleWriteAndDescribesItAsSan) {
  const Board board("1n2k3/P7/8/3pP3/8/8/8/R3K1NR w KQ d6");
  const std::pair<const char*, const char*> cases[] = {
      {"Nf3", "Nf3"},        {"g1f3", "Nf3"},    {"Ngf3", "Nf3"},     {"N1f3", "Nf3"},
      {"Ng1-f3", "Nf3"},     {"Nf3!?", "Nf3"},   {"Nf3+", "Nf3"},     {"nf3", "Nf3"},
      {"exd6 e.p.", "exd6"}, {"exd6ep", "exd6"}, {"ed6", "exd6"},     {"e5xd6", "exd6"},
      {"Pe6", "e6"},         {"a8Q", "a8=Q"},    {"a8(N)", "a8=N"},   {"a7b8r", "axb8=R+"},
      {"a7a8b", "a8=B"},     {"0-0-0", "O-O-O"}, {"o-o-o+", "O-O-O"}, {"e1c1", "O-O-O"},
      {"e1a1", "O-O-O"}};
  for (const auto& [written, san] : cases) EXPECT_EQ(board.San(written), san) << written;
}

TEST(ChessNotation, NamesOnlyAsMuchOfTheOriginAsIsNeeded) {
  const Board queens("8/7k/8/8/Q2Q4/8/8/Q3K3 w");
  EXPECT_EQ(queens.San("a4d1"), "Qa4d1");
  EXPECT_EQ(queens.San("d4d1"), "Qdd1");
  EXPECT_EQ(queens.San("a1a2"), "Q1a2");
  EXPECT_EQ(Board("4r2k/8/8/8/8/8/4N3/1N2K3 w").San("b1c3"), "Nc3");  // The other is pinned.
}

TEST(ChessRefusals, SayWhy) {
  const std::array<const char*, 3> cases[] = {
      {"", "--", "null move"},
      {"", "hello", "not a move in SAN or UCI"},
      {"", "", "not a move in SAN or UCI"},
      {"", "e5", "the pawn on e2 cannot reach e5"},
      {"", "Nd4", "no white knight can reach d4"},
      {"", "Nd2", "own pawn is on d2"},
      {"", "e7e5", "White has no piece on e7"},
      {"", "e4=Q", "only a pawn that reaches the last rank"},
      {"", "O-O", "a piece is in the way"},
      {"7k/8/8/8/8/8/4N3/1N2K3 w", "Nc3", "ambiguous: it could be the knight on b1 or e2"},
      {"4r2k/8/8/8/8/8/4N3/4K3 w", "Nc3", "leaves the white king in check"},
      {"7k/P7/8/8/8/8/8/4K3 w", "a8", "must name its piece"},
      {"7k/P7/8/8/8/8/8/4K3 w", "a8=K", "cannot become a king"},
      {"k7/8/8/8/8/8/8/4K2R w -", "O-O", "no right"},
      {"k3r3/8/8/8/8/8/8/4K2R w K", "O-O", "is in check"},
      {"k4r2/8/8/8/8/8/8/4K2R w K", "e1g1", "pass through check"},
      {"k5r1/8/8/8/8/8/8/4K2R w K", "O-O", "land in check"}};
  for (const auto& [fen, move, cause] : cases) {
    EXPECT_REFUSED(Board(fen).Try(move), ILLEGAL_EVENT, cause);
  }
  EXPECT_REFUSED(Board().Act(1, R"({"move":"e5"})"), ILLEGAL_EVENT, "not your turn");
  EXPECT_REFUSED(Board().Act(0, "{}"), INVALID_REQUEST, "move or claim_draw");
}

TEST(ChessActions, AreStoredInTwoBytesAndKeepTheirClocks) {
  Board board;
  ASSERT_OK(board.Try("Nf3"));
  EXPECT_EQ(board.log().back().body, "\x46\x05");  // g1 is 6, f3 is 21, and 6 + 21 * 64 is 0x546.

  ASSERT_OK(board.Act(1, R"({"move":"e5","clock_ms":0,"elapsed_ms":4294967295})"));
  auto action = As<v1::Action>(*Must(Rules().Unpack(board.log().back().body)));
  EXPECT_EQ(action.move(), "e7e5");
  EXPECT_TRUE(action.has_clock_ms());
  EXPECT_EQ(action.elapsed_ms(), UINT32_MAX);

  ASSERT_OK(board.Act(0, R"({"move":"e4","elapsed_ms":0})"));
  action = As<v1::Action>(*Must(Rules().Unpack(board.log().back().body)));
  EXPECT_FALSE(action.has_clock_ms());
  EXPECT_TRUE(action.has_elapsed_ms());
  EXPECT_REFUSED(Rules().Unpack("\x46\x05\x80"), DAMAGED, "no chess action");
}

TEST(ChessFen, GivesTheEnPassantSquareAfterEveryDoubleStep) {
  Board board;
  ASSERT_OK(board.Play("e4"));
  EXPECT_EQ(board.Fen(), "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 1");
  ASSERT_OK(board.Play("c5 Nf3"));
  EXPECT_EQ(board.Fen(), "rnbqkbnr/pp1ppppp/8/2p5/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - 1 2");
}

TEST(ChessFen, FillsInMissingFieldsAndDropsStaleOnes) {
  EXPECT_EQ(Board("4k3/8/8/8/8/8/8/4K2R w KQkq e6").Fen(), "4k3/8/8/8/8/8/8/4K2R w K - 0 1");
  EXPECT_EQ(Board("4k3/8/8/8/8/8/8/R3K2R b HA - 3 0").Fen(), "4k3/8/8/8/8/8/8/R3K2R b KQ - 3 1");
  EXPECT_EQ(Board("rr2k2r/8/8/8/8/8/8/RR2K2R w HBha", "{}", true).Fen(),
            "rr2k2r/8/8/8/8/8/8/RR2K2R w KBkq - 0 1");
}

TEST(ChessFen, RefusesWhatCannotBePlayed) {
  const std::pair<const char*, const char*> cases[] = {
      {"4k3/8/8/8/8/8/4K3 w", "setup.fen: expected 8 ranks, found 7"},
      {"4k3/8/8/8/8/8/8/4K3R w", "rank 1 has 9 squares"},
      {"4k3/8/8/8/8/8/8/4K2X w", "is no piece"},
      {"4k3/8/8/8/8/8/8/4K3", "the side to move"},
      {"4k3/8/8/8/8/8/8/4K3 w - e9", "en passant"},
      {"4k3/8/8/8/8/8/8/4K3 w - - -1 1", "half-move clock"},
      {"4k3/8/8/8/8/8/8/1R2K3 w B", "need chess960"},
      {"4k3/8/8/8/8/8/8/K3K3 w", "more than one king"},
      {"P3k3/8/8/8/8/8/8/4K3 w", "a pawn cannot start on a8"},
      {"R3k3/8/8/8/8/8/8/4K3 w", "Black is in check but not to move"}};
  for (const auto& [fen, cause] : cases) EXPECT_REFUSED(Board::Open(fen), INVALID_REQUEST, cause);
}

TEST(Chess960, NumbersItsPositionsAsScharnaglDoes) {
  EXPECT_THAT(ToFen(Chess960Position(0)), StartsWith("bbqnnrkr/"));
  EXPECT_EQ(ToFen(Chess960Position(518)), ToFen(StandardPosition()));
  EXPECT_THAT(ToFen(Chess960Position(959)), StartsWith("rkrnnqbb/"));
  std::set<std::string> all;
  for (uint32_t number = 0; number < 960; ++number) all.insert(ToFen(Chess960Position(number)));
  EXPECT_EQ(all.size(), 960);
}

TEST(Chess960, ReportsThePositionItDraws) {
  const Board board("", "{}", true);
  ASSERT_EQ(board.Effects("roll").size(), 1);
  EXPECT_EQ(board.Fen(), ToFen(Chess960Position(board.Effects("roll")[0].value)));
}

TEST(Chess960, CastlingMaySwapKingAndRook) {
  Board board("k7/8/8/8/8/8/8/5KR1 w K", "{}", true);
  ASSERT_OK(board.Try("O-O"));
  EXPECT_EQ(board.State().last_move(), "f1g1");
  EXPECT_EQ(board.At("g1").id(), "f1");
  EXPECT_EQ(board.At("f1").id(), "g1");
}

TEST(ChessEndings, CheckmateWins) {
  Board board;
  ASSERT_OK(board.Play("f3 e5 g4"));
  EXPECT_EQ(board.San("d8h4"), "Qh4#");
  ASSERT_OK(board.Try("Qh4"));
  EXPECT_EQ(board.State().ending(), "checkmate");
  EXPECT_THAT(board.fold().outcome().value().winners, ElementsAre(1));
}

TEST(ChessEndings, StalemateDraws) {
  Board board("7k/8/8/6Q1/8/8/8/K7 w");
  ASSERT_OK(board.Try("Qg6"));
  EXPECT_EQ(board.State().ending(), "stalemate");
  EXPECT_THAT(board.fold().outcome().value().winners, IsEmpty());
}

TEST(ChessClaims, ThreefoldRepetitionMustBeClaimed) {
  Board board;
  ASSERT_OK(board.Play("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1"));
  EXPECT_REFUSED(board.Claim(), ILLEGAL_EVENT, "occurred 2 of 3 times");
  ASSERT_OK(board.Play("Ng8"));
  EXPECT_FALSE(board.fold().finished());
  ASSERT_OK(board.Claim());
  EXPECT_EQ(board.State().ending(), "threefold repetition");
  EXPECT_THAT(board.fold().outcome().value().winners, IsEmpty());
}

TEST(ChessClaims, RepetitionMindsOnlyRightsThatCanBeUsed) {
  const auto claim_after = [](const char* fen, const char* moves) {
    Board board(fen);
    EXPECT_OK(board.Play(moves));
    return board.State().claimable_draw();
  };
  const char* shuffle = "e4 Kd8 Kd1 Ke8 Ke1 Kd8 Kd1 Ke8 Ke1";
  EXPECT_EQ(claim_after("4k3/8/8/8/p7/8/4P3/4K3 w", shuffle), "threefold repetition");
  EXPECT_EQ(claim_after("4k3/8/8/8/3p4/8/4P3/4K3 w", shuffle), "");
  EXPECT_EQ(claim_after("4k3/8/8/8/p7/8/4P3/4K2R w K", shuffle), "");
}

TEST(ChessClaims, FiftyMovesAreAHundredHalfMoves) {
  Board board("4k3/8/8/8/8/8/8/R3K3 w - - 98 80");
  ASSERT_OK(board.Try("Ra2"));
  EXPECT_REFUSED(board.Claim(), ILLEGAL_EVENT, "99 of 100");
  ASSERT_OK(board.Try("Kd8"));
  ASSERT_OK(board.Claim());
  EXPECT_EQ(board.State().ending(), "fifty moves");
}

TEST(ChessClaims, MaterialIsInsufficientOnlyIfNoMateIsPossible) {
  for (const char* rank : {"4K3", "1N2K3", "2B1K3", "b1B1K3"}) {
    EXPECT_OK(Board(fmt::format("4k3/8/8/8/8/8/8/{} w", rank)).Claim()) << rank;
  }
  for (const char* rank : {"1NN1K3", "1bB1K3", "1nB1K3", "R3K3"}) {
    EXPECT_FALSE(Board(fmt::format("4k3/8/8/8/8/8/8/{} w", rank)).Claim().ok()) << rank;
  }
}

TEST(ChessEffects, ACaptureNamesBothPiecesByTheirIds) {
  Board board;
  ASSERT_OK(board.Play("e4 a6 e5 d5 exd6"));
  ASSERT_EQ(board.Effects().size(), 1);
  EXPECT_EQ(board.Effects()[0].ToString(),
            "capture pawn -> d7 1 seat=1 piece=pawn square=d5 attacker=e2");
}

TEST(ChessConformance, HoldsForChessAndChess960) {
  EXPECT_OK(CheckConformance(Rules(), {.matches = 2, .max_turns = 120}));
  EXPECT_OK(
      CheckConformance(Rules(), {.setup = R"({"chess960":true})", .matches = 2, .max_turns = 60}));
}

}  // namespace
}  // namespace scoresheet::chess
