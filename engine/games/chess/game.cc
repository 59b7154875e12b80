#include "engine/games/chess/game.h"

#include "engine/core/status.h"
#include "engine/games/chess/action.h"
#include "engine/games/chess/effects.h"
#include "engine/games/chess/fen.h"
#include "engine/games/chess/messages.h"
#include "engine/games/chess/moves.h"
#include "engine/games/chess/notation.h"
#include "engine/games/chess/text.h"

namespace scoresheet::chess {
namespace {

v1::Piece PieceAt(const Position& position, Square square) {
  const Identity identity = position.IdentityAt(square);
  v1::Piece piece;
  piece.set_id(SquareName(identity.id));
  piece.set_square(SquareName(square));
  piece.set_color(ToProto(identity.color));
  piece.set_piece(ToProto(identity.kind));
  piece.set_hp_milli(position.HpAt(square));
  piece.set_max_hp_milli(position.TraitsAt(square).max_hp_milli);
  piece.set_damage_per_attack_milli(position.TraitsAt(square).damage_milli);
  for (const Grant& grant : position.modifiers().grants()) {
    if (grant.entry.Covers(identity)) piece.add_modifiers(grant.OwnersPhrase());
  }
  for (const Loan& loan : position.LoansTo(square)) {
    piece.add_modifiers(fmt::format("{} ({})", loan.grant->Phrase(), LoanSource(position, loan)));
  }
  if (const int radius = position.TraitsAt(square).aura_radius; radius > 0) {
    piece.set_aura_radius(radius);
  }
  return piece;
}

}  // namespace

ChessGame::ChessGame(const Position& start, std::shared_ptr<const Modifiers> modifiers,
                     std::optional<Clock> clock, Context& context)
    : modifiers_(std::move(modifiers)),
      ids_{start.pieces(kWhite), start.pieces(kBlack)},
      position_(start),
      history_(start),
      clock_(clock) {
  EmitHoldings(*Modifiers::None(), *modifiers_, ids_, /*stage=*/0, context);
}

absl::Status ChessGame::CheckTurn(Seat seat) const {
  const Seat awaited = position_.to_move();
  if (seat == awaited) return absl::OkStatus();
  return Illegal("it is not your turn: {} (seat {}) is to move", SideName(position_.to_move()),
                 awaited);
}

absl::StatusOr<std::string> ChessGame::Resolve(Seat seat, const Message& action) const {
  const auto& request = As<v1::Action>(action);
  if (request.kind_case() == v1::Action::KIND_NOT_SET) {
    return Invalid("action: expected move or claim_draw");
  }
  RETURN_IF_ERROR(CheckTurn(seat));
  StoredAction stored;
  if (request.has_move()) {
    ASSIGN_OR_RETURN(stored.move, ResolveMove(position_, request.move()));
  }
  if (request.has_clock_ms()) stored.clock_ms = request.clock_ms();
  if (request.has_elapsed_ms()) stored.elapsed_ms = request.elapsed_ms();
  return stored.Pack();
}

absl::Status ChessGame::Apply(Seat seat, std::string_view action, Context& context) {
  const std::optional<StoredAction> stored = StoredAction::Unpack(action);
  if (!stored) return Illegal("these bytes are no chess action");
  RETURN_IF_ERROR(CheckTurn(seat));
  if (stored->claims_draw()) return ClaimDraw();
  if (!IsLegal(position_, stored->move)) {
    return Illegal("{} is illegal in this position", ToUci(stored->move));
  }
  Play(stored->move, context);
  return absl::OkStatus();
}

absl::Status ChessGame::ClaimDraw() {
  if (DrawGround(position_, history_).empty()) {
    return Illegal(
        "there is no draw to claim: the position has occurred {} of 3 times, the fifty-move count "
        "is at {} of {} half-moves, and there is material enough to win",
        history_.Occurrences(), position_.situation().quiet_half_moves, kFiftyMoves);
  }
  draw_claimed_ = true;
  return absl::OkStatus();
}

// The timer named after the side to move runs its time down.
void ChessGame::PressClock(Context& context) {
  const Color mover = position_.to_move();
  const Color next = Opponent(mover);
  clock_->Press(mover, context.now_ms());
  if (!clock_->started()) return;
  context.ClearTimer(ColorName(mover));
  context.SetTimer(ColorName(next), clock_->left_ms(next), Audience::Everyone());
}

void ChessGame::Play(Move move, Context& context) {
  if (clock_) PressClock(context);
  EmitMoveEffects(position_, move, context);
  std::vector<Firing> firings;
  position_.Play(move, &firings);
  for (const Firing& firing : firings) EmitFiring(position_, firing, context);
  last_move_ = move;
  if (position_.situation().quiet_half_moves == 0 && !modifiers_->reversible()) history_.Clear();
  history_.Add(position_);
}

absl::Status ChessGame::OnTimer(std::string_view /*name*/, Context& /*context*/) {
  if (clock_) clock_->RunOut(position_.to_move());
  return absl::OkStatus();
}

absl::Status ChessGame::Swap(const Message& profile, Context& context) {
  if (draw_claimed_ || KingCaptured()) return Illegal("the match ended with that action");
  if (OutOfTime()) return Illegal("the match ended on time");
  std::shared_ptr<const Modifiers> modifiers = Modifiers::From(As<v1::Profile>(profile));
  Position next = position_;
  next.SwapModifiers(*modifiers);
  if (const Color moved = Opponent(next.to_move()); next.InCheck(moved)) {
    return Illegal("it would leave {}, who just moved, in check", SideName(moved));
  }
  EmitHoldings(*modifiers_, *modifiers, ids_, next.situation().move_number, context);
  position_ = next;
  modifiers_ = std::move(modifiers);
  history_.ReplaceLast(position_);
  return absl::OkStatus();
}

std::optional<GameResult> ChessGame::Result() const {
  if (draw_claimed_) return GameResult{{}, std::string(DrawGround(position_, history_))};
  if (KingCaptured()) return GameResult{{Opponent(position_.to_move())}, "king captured"};
  if (OutOfTime()) {
    const Color other = Opponent(position_.to_move());
    if (HasSeveral(position_.pieces(other))) return GameResult{{other}, std::string(kTimeout)};
    return GameResult{{}, "timeout against a lone king"};
  }
  if (HasLegalMove(position_)) return std::nullopt;
  if (!position_.in_check()) return GameResult{{}, "stalemate"};
  return GameResult{{Opponent(position_.to_move())}, "checkmate"};
}

void ChessGame::Save(ByteWriter& out) const {
  Standing(out);
  history_.Save(out);
}

void ChessGame::Load(ByteReader& in, const Message& profile) {
  position_.Load(in);
  modifiers_ = Modifiers::From(As<v1::Profile>(profile));
  position_.SetModifiers(*modifiers_);
  uint16_t last_move = 0;
  in(last_move, draw_claimed_);
  if (clock_) in(*clock_);
  last_move_ = Move::FromBits(last_move);
  if (last_move != 0 && !last_move_.well_formed()) in.Fail();
  history_.Load(in);
}

[[gnu::flatten]] void ChessGame::Fingerprint(ByteWriter& out) const {
  Standing(out);
  out.Fixed64(history_.hash());
}

// The keys in the history cover each piece's modifiers.
void ChessGame::Standing(ByteWriter& out) const {
  position_.Save(out);
  out(last_move_.bits(), draw_claimed_);
  if (clock_) out(*clock_);
}

absl::StatusOr<MessagePtr> ChessGame::View(Viewer /*viewer*/) const {
  auto state = std::make_unique<v1::State>();
  state->set_fen(ToFen(position_));
  for (const Square square : Squares(position_.occupied()))
    *state->add_pieces() = PieceAt(position_, square);
  state->set_to_move(ToProto(position_.to_move()));
  state->set_check(position_.in_check());
  state->set_chess960(position_.chess960());
  if (const std::optional<GameResult> result = Result()) {
    state->set_ending(result->detail);
  } else {
    state->set_claimable_draw(std::string(DrawGround(position_, history_)));
  }
  if (last_move_ != Move()) state->set_last_move(ToUci(last_move_));
  if (clock_) {
    v1::TimeLeft& left = *state->mutable_time_left();
    left.set_white_ms(clock_->left_ms(kWhite));
    left.set_black_ms(clock_->left_ms(kBlack));
    left.set_started(clock_->started());
  }
  return state;
}

absl::StatusOr<std::vector<MessagePtr>> ChessGame::LegalActions(Seat seat) const {
  std::vector<MessagePtr> actions;
  if (seat != position_.to_move() || Result()) return actions;
  for (const Move move : LegalMoves(position_)) actions.push_back(ToProto(StoredAction{move}));
  if (!DrawGround(position_, history_).empty()) actions.push_back(ToProto(StoredAction{}));
  return actions;
}

std::string ChessGame::Describe(Seat /*seat*/, std::string_view action) const {
  const std::optional<StoredAction> stored = StoredAction::Unpack(action);
  if (!stored) return "an unreadable action";
  if (stored->claims_draw()) {
    return fmt::format("claims a draw by {}", DrawGround(position_, history_));
  }
  return IsLegal(position_, stored->move) ? ToSan(position_, stored->move) : ToUci(stored->move);
}

absl::StatusOr<std::vector<scoresheet::v1::Attribute>> ChessGame::Inspect(std::string_view subject,
                                                                          Viewer /*viewer*/) const {
  return InspectPiece(position_, subject);
}

}  // namespace scoresheet::chess
