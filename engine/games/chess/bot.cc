#include "engine/games/chess/bot.h"

#include <limits>

#include "engine/games/chess/fen.h"
#include "engine/games/chess/messages.h"
#include "engine/games/chess/moves.h"
#include "engine/games/chess/notation.h"

namespace scoresheet::chess {
namespace {

// Scores are in hundredths of a pawn.
constexpr std::array<int, kKing + 1> kWorth = {0, 100, 300, 320, 500, 900, 2000};
constexpr int kMateScore = 100'000;
constexpr int kClaimScore = kMateScore / 2;
constexpr int kStalemateScore = -500;
constexpr int kCastlingScore = 60;
constexpr int kPawnMoveScore = 12;
constexpr int kScorePerReply = -3;
constexpr int kUsualReplies = 20;
constexpr uint32_t kWhim = 30;

// The most that the side to move wins by one capture and the recapture.
int BestThreat(const Position& position, std::span<const Move> moves) {
  int best = 0;
  for (const Move move : moves) {
    if (move.castles() || position.KindAt(move.to()) == kNoKind) continue;
    const bool defended = position.Attackers(Opponent(position.to_move()), move.to(),
                                             position.occupied() & ~Bit(move.from())) != 0;
    best = std::max(best, kWorth[position.KindAt(move.to())] -
                              (defended ? kWorth[position.KindAt(move.from())] : 0));
  }
  return best;
}

// What the mover makes of the position it leaves, from the opponent's replies.
int Outlook(const Position& next) {
  const std::vector<Move> replies = LegalMoves(next);
  if (replies.empty()) return next.in_check() ? kMateScore : kStalemateScore;
  // A check leaves few replies, but only for one move.
  const int freedom = next.in_check() ? kUsualReplies : static_cast<int>(replies.size());
  return kScorePerReply * freedom - BestThreat(next, replies);
}

// The bot plans in plain chess, and corrects only for the HP of the piece it attacks.
int ScoreMove(const v1::State& state, const Position& position, Move move) {
  Position next = position;
  const Color mover = position.to_move();
  int gain = move.castles() ? kCastlingScore : 0;
  for (const v1::Piece& target : state.pieces()) {
    if (move.castles() || ParseSquare(target.square()) != move.to()) continue;
    gain = kWorth[position.KindAt(move.to())] * (position.ColorAt(move.to()) == mover ? -1 : 1);
    const auto hp = static_cast<int>(target.hp_milli());
    const auto damage = static_cast<int>(target.damage_per_attack_milli());
    if (damage < hp) {
      next.Arrange({.to_move = Opponent(mover)});
      return gain * damage / hp + Outlook(next);
    }
    if (target.piece() == v1::PIECE_TYPE_KING) return kMateScore;
  }
  if (position.KindAt(move.from()) == kPawn) gain += kPawnMoveScore + kWorth[move.promotion()];
  next.Play(move);
  return gain + Outlook(next);
}

int ScoreAction(const v1::State& state, const Position& position, const v1::Action& action) {
  if (action.has_claim_draw()) return kClaimScore;
  const absl::StatusOr<Move> plain = ResolveMove(position, action.move());
  if (plain.ok()) return ScoreMove(state, position, *plain);
  const std::optional<WrittenMove> uci = ParseMove(action.move());
  return uci ? ScoreMove(state, position, Move(Lowest(uci->from), uci->to, uci->promotion)) : 0;
}

class ChessBot final : public Bot {
 public:
  size_t Choose(const Message& view, std::span<const MessagePtr> legal, Random& random) override {
    const auto& state = As<v1::State>(view);
    const absl::StatusOr<Position> position = ParseFen(state.fen(), state.chess960());
    size_t best = 0;
    int best_score = std::numeric_limits<int>::min();
    for (size_t i = 0; position.ok() && i < legal.size(); ++i) {
      const int score = ScoreAction(state, *position, As<v1::Action>(*legal[i])) +
                        static_cast<int>(random.Below("whim", kWhim));
      if (score <= best_score) continue;
      best = i;
      best_score = score;
    }
    return best;
  }
};

}  // namespace

std::unique_ptr<Bot> NewChessBot() { return std::make_unique<ChessBot>(); }

}  // namespace scoresheet::chess
