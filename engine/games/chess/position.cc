#include "engine/games/chess/position.h"

#include "engine/core/hash.h"

namespace scoresheet::chess {
namespace {

// A saved position's flags. What the last two name follows only if there is any.
constexpr unsigned kBlackToMove = 1;
constexpr unsigned kHasWounds = 2;
constexpr unsigned kHasCountdowns = 4;

}  // namespace

void Position::Arrange(const Situation& situation) {
  situation_ = situation;
  situation_.castling_rooks = PossibleCastlingRooks(kWhite, situation.castling_rooks) |
                              PossibleCastlingRooks(kBlack, situation.castling_rooks);
  if (!EnPassantPossible(situation.en_passant)) situation_.en_passant = kNoSquare;
  in_check_ = InCheck(to_move());
}

void Position::SetModifiers(const Modifiers& modifiers) {
  modifiers_ = &modifiers;
  modified_ = !modifiers.plain() || wounded_ != 0;
  UpdateLentTraits();
  in_check_ = InCheck(to_move());
}

Bitboard Position::PossibleCastlingRooks(Color color, Bitboard claimed) const {
  const Bitboard home = RankSquares(HomeRank(color));
  Bitboard king = pieces(color, kKing) & home;
  Bitboard rooks = pieces(color, kRook) & home & claimed;
  if (!chess960_) {
    king &= FileSquares(4);
    rooks &= FileSquares(0) | FileSquares(7);
  }
  if (king == 0 || rooks == 0) return 0;
  // At most one on each wing.
  return (Bit(Lowest(rooks)) & (king - 1)) | (Bit(Highest(rooks)) & ~(king - 1));
}

bool Position::EnPassantPossible(Square square) const {
  if (RankOf(square) != (to_move() == kWhite ? 5 : 2)) return false;
  const int forward = Forward(to_move());
  return Has(pieces(Opponent(to_move()), kPawn), square - forward) &&
         (occupied() & (Bit(square) | Bit(square + forward))) == 0;
}

Bitboard Position::Attackers(Color color, Square target, Bitboard occupied) const {
  const Geometry& around = kGeometry[target];
  const Bitboard straight = (pieces(kRook) | pieces(kQueen)) & pieces(color) & around.rook;
  const Bitboard diagonal = (pieces(kBishop) | pieces(kQueen)) & pieces(color) & around.bishop;
  Bitboard sliders = 0;
  if (straight != 0) sliders |= straight & RookAttacks(target, occupied);
  if (diagonal != 0) sliders |= diagonal & BishopAttacks(target, occupied);
  if (modified_) sliders = InRange(sliders, target);
  const Bitboard steppers = (around.pawn[Opponent(color)] & pieces(kPawn)) |
                            (around.knight & pieces(kKnight)) | (around.king & pieces(kKing));
  return sliders | (steppers & pieces(color));
}

Bitboard Position::InRange(Bitboard sliders, Square target) const {
  for (const Square slider : Squares(sliders)) {
    if (Distance(slider, target) > TraitsAt(slider).range) sliders ^= Bit(slider);
  }
  return sliders;
}

bool Position::InCheck(Color color) const {
  const Bitboard king = pieces(color, kKing);
  return king != 0 && has_check() && Attackers(Opponent(color), Lowest(king), occupied()) != 0;
}

Square Position::CastlingRook(Color color, Wing wing) const {
  const Bitboard queenside = pieces(color, kKing) - 1;
  const Bitboard rook = situation_.castling_rooks & pieces(color) &
                        (wing == Wing::kQueenside ? queenside : ~queenside);
  return rook != 0 ? Lowest(rook) : kNoSquare;
}

Square Position::EnPassantVictim(Square from) const {
  const Square passed = situation_.en_passant;
  if (KindAt(from) != kPawn || !Has(kGeometry[from].pawn[to_move()], passed)) return kNoSquare;
  const Square victim = passed - Forward(to_move());
  return TraitsAt(victim).uncapturable ? kNoSquare : victim;
}

void Position::Play(Move move, std::vector<Firing>* firings) {
  if (lent_traits_.empty()) {
    MovePieces(move);
  } else {
    std::vector<Firing> unread;
    PlayWithAbilities(move, firings != nullptr ? *firings : unread);
  }
  in_check_ = InCheck(to_move());
}

void Position::MovePieces(Move move) {
  const Color mover = to_move();
  const Square victim = move.castles() ? kNoSquare : Victim(move.from(), move.to());
  situation_.en_passant = kNoSquare;
  ++situation_.quiet_half_moves;
  if (move.castles()) {
    Castle(move);
  } else if (Survives(victim)) {
    Wound(victim);
  } else {
    Advance(move, victim);
  }
  if (mover == kBlack) ++situation_.move_number;
  situation_.to_move = Opponent(mover);
}

void Position::Castle(Move move) {
  const Color mover = to_move();
  const Square rook = CastlingRook(mover, move.wing());
  const Square king_id = IdAt(move.from());
  const Square rook_id = IdAt(rook);
  Remove(move.from());
  Remove(rook);
  Put(mover, kKing, CastledKing(mover, move.wing()), king_id);
  Put(mover, kRook, CastledRook(mover, move.wing()), rook_id);
}

void Position::Advance(Move move, Square victim) {
  const Color mover = to_move();
  const Kind kind = KindAt(move.from());
  const Square id = IdAt(move.from());
  if (victim != kNoSquare) {
    wounded_ &= ~Bit(IdAt(victim));
    Remove(victim);
  }
  Remove(move.from());
  Put(mover, move.promotion() != kNoKind ? move.promotion() : kind, move.to(), id);

  if (kind == kPawn || victim != kNoSquare) situation_.quiet_half_moves = 0;
  if (kind == kPawn && move.to() == move.from() + 2 * Forward(mover)) {
    situation_.en_passant = move.from() + Forward(mover);
  }
}

void Position::Wound(Square victim) {
  const int32_t damage = TraitsAt(victim).damage_milli;
  if (damage == 0) return;
  AddWounds(victim, damage);
  situation_.quiet_half_moves = 0;
}

void Position::AddWounds(Square square, int32_t milli) {
  const Square id = IdAt(square);
  wounds_milli_.resize(kSquares);
  wounds_milli_[id] += milli;
  wounded_ = wounds_milli_[id] > 0 ? wounded_ | Bit(id) : wounded_ & ~Bit(id);
}

void Position::Put(Color color, Kind kind, Square square, Square id) {
  by_color_[color] |= Bit(square);
  by_kind_[kind] |= Bit(square);
  board_[square] = static_cast<uint8_t>(kind | color << 3);
  ids_[square] = static_cast<uint8_t>(id);
}

// A king or rook that leaves its square, by moving or by falling, takes its castling rights along.
void Position::Remove(Square square) {
  const Color color = ColorAt(square);
  const Kind kind = KindAt(square);
  situation_.castling_rooks &= ~(kind == kKing ? pieces(color) : Bit(square));
  by_color_[color] ^= Bit(square);
  by_kind_[kind] ^= Bit(square);
  board_[square] = 0;
  ids_[square] = 0;
}

uint64_t Position::Key() const {
  // Castling rooks stand on the outer ranks, which leaves a square in the middle for the side.
  const uint64_t key =
      Xxh3(AsBytes(board_)) ^ situation_.castling_rooks ^ (Bitboard{to_move()} << 32);
  return modified_ ? key ^ ModifiedKey() : key;
}

// Ids play no part: two knights that are alike in all else may change places.
uint64_t Position::ModifiedKey() const {
  ByteWriter out;
  if (!has_check()) out(kFirstBlood);
  for (const Square square : Squares(occupied())) {
    if (!lent_traits_.empty()) WriteAbilities(square, out);
    if (TraitsAt(square) == Traits() && WoundsAt(square) == 0) continue;
    out(square, TraitsAt(square), WoundsAt(square));
  }
  return out.bytes().empty() ? 0 : Xxh3(out.bytes());
}

// Flattened, because this runs for every digest, and a call costs more than the byte it writes.
[[gnu::flatten]] void Position::Save(ByteWriter& out) const {
  out(board_, ids_);
  out.Fixed64(situation_.castling_rooks);
  const bool counts_down = !cooldowns_.empty() || !timed_grants_.empty();
  const unsigned flags = (to_move() == kBlack ? kBlackToMove : 0) |
                         (wounded_ != 0 ? kHasWounds : 0) | (counts_down ? kHasCountdowns : 0);
  out(flags, situation_.en_passant, situation_.quiet_half_moves, situation_.move_number);
  if (wounded_ != 0) out(wounded_);
  for (const Square id : Squares(wounded_)) out(wounds_milli_[id]);
  if (counts_down) SaveCountdowns(out);
}

[[gnu::noinline]] void Position::SaveCountdowns(ByteWriter& out) const {
  out(cooldowns_, timed_grants_);
}

void Position::Load(ByteReader& in) {
  Position saved;
  Situation situation;
  unsigned flags = 0;
  in(saved.board_, saved.ids_);
  situation.castling_rooks = in.Fixed64();
  in(flags, situation.en_passant, situation.quiet_half_moves, situation.move_number);
  situation.to_move = (flags & kBlackToMove) != 0 ? kBlack : kWhite;

  *this = Position(chess960_);
  for (Square square = 0; square < kSquares; ++square) {
    const Kind kind = saved.KindAt(square);
    if (kind == kNoKind || kind > kKing || saved.ColorAt(square) > kBlack) continue;
    Put(saved.ColorAt(square), kind, square, saved.IdAt(square) % kSquares);
  }
  Arrange(situation);
  if ((flags & kHasWounds) != 0) LoadWounds(in);
  if ((flags & kHasCountdowns) != 0) in(cooldowns_, timed_grants_);

  // Whatever made no sense has been left out, and so shows as a difference.
  if (board_ != saved.board_ || ids_ != saved.ids_ ||
      situation_.castling_rooks != situation.castling_rooks ||
      situation_.en_passant != situation.en_passant || HasSeveral(pieces(kWhite, kKing)) ||
      HasSeveral(pieces(kBlack, kKing))) {
    in.Fail();
  }
}

void Position::LoadWounds(ByteReader& in) {
  constexpr int32_t kBeyondAnyHp = 100'000 * kHpMilli;
  in(wounded_);
  for (const Square id : Squares(wounded_)) {
    wounds_milli_.resize(kSquares);
    in(wounds_milli_[id]);
    if (wounds_milli_[id] <= 0 || wounds_milli_[id] >= kBeyondAnyHp) in.Fail();
  }
}

}  // namespace scoresheet::chess
