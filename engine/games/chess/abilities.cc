// The part of Position that plays auras and custom modifiers.

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/games/chess/position.h"

namespace scoresheet::chess {
namespace {

auto Find(auto& countdowns, Square id, uint64_t custom) {
  return std::ranges::lower_bound(countdowns, std::pair(id, custom), {}, [](const Countdown& one) {
    return std::pair(one.id, one.custom);
  });
}

int TurnsLeft(const std::vector<Countdown>& countdowns, Square id, const Custom& custom) {
  const auto found = Find(countdowns, id, custom.key);
  const bool runs = found != countdowns.end() && found->id == id && found->custom == custom.key;
  return runs ? found->turns : 0;
}

// One that already runs starts again.
void Start(std::vector<Countdown>& countdowns, Square id, const Custom& custom, int turns) {
  if (turns <= 0) return;
  const auto place = Find(countdowns, id, custom.key);
  if (TurnsLeft(countdowns, id, custom) > 0) {
    place->turns = turns;
  } else {
    countdowns.insert(place, {id, custom.key, turns});
  }
}

void PassTurn(std::vector<Countdown>& countdowns) {
  std::erase_if(countdowns, [](const Countdown& one) { return one.turns <= 1; });
  for (Countdown& one : countdowns) --one.turns;
}

}  // namespace

// A piece that took part in a move.
struct Position::Actor {
  Identity piece;
  Square square = kNoSquare;  // Where it stands or fell.
  Trigger trigger = Trigger::kNone;
  Bitboard other = 0;  // The other piece in the attack, if it still stands.

  bool SetsOff(const Custom& custom) const {
    return custom.on == trigger || (custom.on == Trigger::kMove && trigger == Trigger::kCapture);
  }
};

std::vector<Loan> Position::LoansTo(Square square) const {
  std::vector<Loan> loans;
  if (!modifiers_->lends()) return loans;
  for (const Square giver : Squares(occupied() & ~Bit(square))) {
    const Identity piece = IdentityAt(giver);
    const int distance = Distance(giver, square);
    if (distance > modifiers_->Of(piece).aura_radius) continue;
    for (const Grant* grant : modifiers_->AurasOf(piece)) {
      const AuraReach reach = grant->aura.value_or(AuraReach());
      const bool affected = piece.color == ColorAt(square) ? reach.allies : reach.enemies;
      if (affected && distance <= reach.radius) loans.push_back({grant, giver});
    }
  }
  for (const Custom& custom : modifiers_->customs()) {
    const int turns = TurnsLeft(timed_grants_, IdAt(square), custom);
    if (turns <= 0) continue;
    for (const Grant& grant : custom.grants) loans.push_back({&grant, kNoSquare, &custom, turns});
  }
  return loans;
}

int Position::CooldownAt(Square square, const Custom& custom) const {
  return TurnsLeft(cooldowns_, IdAt(square), custom);
}

void Position::SwapModifiers(const Modifiers& modifiers) {
  std::erase_if(cooldowns_,
                [&](const Countdown& one) { return modifiers.FindCustom(one.custom) == nullptr; });
  // Or a piece would hold values that were never validated for it.
  std::erase_if(timed_grants_, [&](const Countdown& one) {
    const Custom* before = modifiers_->FindCustom(one.custom);
    const Custom* after = modifiers.FindCustom(one.custom);
    return before == nullptr || after == nullptr || before->hash != after->hash;
  });
  SetModifiers(modifiers);
}

void Position::UpdateLentTraits() {
  if (!modifiers_->lends()) return lent_traits_.clear();
  lent_traits_.resize(kSquares);
  for (const Square square : Squares(occupied())) {
    const std::vector<Loan> loans = LoansTo(square);
    const Identity piece = IdentityAt(square);
    lent_traits_[square] =
        loans.empty() ? modifiers_->Of(piece) : modifiers_->Combine(piece, loans);
  }
}

void Position::PlayWithAbilities(Move move, std::vector<Firing>& firings) {
  const Color mover = to_move();
  const Square victim = move.castles() ? kNoSquare : Victim(move.from(), move.to());
  const Identity attacked = victim != kNoSquare ? IdentityAt(victim) : Identity();
  const bool survives = Survives(victim);
  MovePieces(move);

  std::vector<Actor> actors;
  const auto add = [&](Square square, Trigger trigger, Bitboard other = 0) {
    actors.push_back({IdentityAt(square), square, trigger, other});
  };
  if (move.castles()) {
    add(CastledKing(mover, move.wing()), Trigger::kMove);
    add(CastledRook(mover, move.wing()), Trigger::kMove);
  } else if (victim == kNoSquare) {
    add(move.to(), Trigger::kMove);
  } else if (survives) {
    add(move.from(), Trigger::kAttack, Bit(victim));
    add(victim, Trigger::kAttacked, Bit(move.from()));
  } else {
    add(move.to(), Trigger::kCapture);
    actors.push_back({attacked, victim, Trigger::kCaptured, Bit(move.to())});
  }

  const std::vector<Countdown> cooling = cooldowns_;
  PassTurn(cooldowns_);
  PassTurn(timed_grants_);
  UpdateLentTraits();
  for (const Actor& actor : actors) {
    unsigned held = modifiers_->Of(actor.piece).customs;
    for (const Custom& custom : modifiers_->customs()) {
      const bool holds = (std::exchange(held, held >> 1) & 1) != 0;
      const Bitboard targets = holds && actor.SetsOff(custom) ? TargetsOf(actor, custom.target) : 0;
      if (targets == 0) continue;
      if (TurnsLeft(cooling, actor.piece.id, custom) > 0) {
        firings.push_back({&custom, actor.piece, actor.square});
        continue;
      }
      Start(cooldowns_, actor.piece.id, custom, custom.cooldown_turns - 1);
      for (const Square target : Squares(targets)) {
        const int32_t value = ActOn(target, custom);
        firings.push_back({&custom, actor.piece, actor.square, target, value, HpAt(target)});
      }
      if (!custom.grants.empty()) UpdateLentTraits();
    }
  }
  if (victim == kNoSquare || survives) return;
  const auto fallen = [&](const Countdown& one) { return one.id == attacked.id; };
  std::erase_if(cooldowns_, fallen);
  std::erase_if(timed_grants_, fallen);
}

Bitboard Position::TargetsOf(const Actor& actor, Target target) const {
  const Bitboard adjacent = kGeometry[actor.square].king;
  switch (target) {
    case Target::kSelf:
      return actor.trigger == Trigger::kCaptured ? 0 : Bit(actor.square);
    case Target::kAdjacentAllies:
      return adjacent & pieces(actor.piece.color);
    case Target::kAdjacentEnemies:
      return adjacent & pieces(Opponent(actor.piece.color));
    default:
      return actor.other;
  }
}

int32_t Position::ActOn(Square target, const Custom& custom) {
  if (!custom.grants.empty()) {
    Start(timed_grants_, IdAt(target), custom, custom.duration_turns);
    return custom.duration_turns;
  }
  const int32_t healed = std::min(custom.heal_milli, WoundsAt(target));
  const int32_t dealt = std::min(custom.damage_milli, HpAt(target) - 1);
  AddWounds(target, dealt - healed);
  return dealt + healed;
}

// For Key, and so by square, not by id.
void Position::WriteAbilities(Square square, ByteWriter& out) const {
  if (TraitsAt(square).abilities != 0) out(kAura, square, TraitsAt(square).abilities);
  for (const std::vector<Countdown>* countdowns : {&cooldowns_, &timed_grants_}) {
    for (const Countdown& one : *countdowns) {
      if (one.id == IdAt(square)) out(countdowns == &cooldowns_, square, one.custom, one.turns);
    }
  }
}

}  // namespace scoresheet::chess
