#include "engine/games/chess/effects.h"

#include <fmt/core.h>

#include <map>
#include <utility>
#include <vector>

#include "engine/games/chess/fen.h"
#include "engine/games/chess/moves.h"

namespace scoresheet::chess {
namespace {

constexpr char kCapture[] = "capture";
constexpr char kDamage[] = "damage";
constexpr char kHeal[] = "heal";
constexpr char kPromoted[] = "promoted";
constexpr char kRoll[] = "roll";

Effect EffectOn(const Identity& piece, Square square, std::string_view kind,
                std::string_view source, int64_t value, std::initializer_list<Detail> details) {
  Effect effect{.kind = std::string(kind),
                .source = std::string(source),
                .target = SquareName(piece.id),
                .value = value,
                .details = {{"seat", Seat{piece.color}},
                            {"piece", KindName(piece.kind)},
                            {"square", SquareName(square)}},
                .audience = Audience::Everyone()};
  effect.details.insert(effect.details.end(), details);
  return effect;
}

// An effect on the piece that stands on `square`.
Effect EffectOn(const Position& position, Square square, std::string_view kind,
                std::string_view source, int64_t value,
                std::initializer_list<Detail> details = {}) {
  return EffectOn(position.IdentityAt(square), square, kind, source, value, details);
}

// An aura gets the credit for what a piece could not have done with these.
Traits TraitsWithoutAuras(const Position& position, Square square) {
  if (!position.modifiers().lends()) return position.TraitsAt(square);
  std::vector<Loan> loans = position.LoansTo(square);
  std::erase_if(loans, [](const Loan& loan) { return loan.custom == nullptr; });
  return position.modifiers().Combine(position.IdentityAt(square), loans);
}

// Moves the credit for a modifier's effect to the aura that lent it.
Effect ByAura(Effect effect) {
  effect.details.emplace_back("modifier", effect.source);
  effect.source = kAura;
  return effect;
}

// The modifier that makes the move possible, if it takes one.
void EmitEnabler(const Position& position, Move move, Context& context) {
  const Square from = move.from();
  const Square to = move.to();
  const Traits own = TraitsWithoutAuras(position, from);
  const auto emit = [&](Modifier modifier, int64_t value, bool by_aura = false) {
    context.Emit([&] {
      Effect effect = EffectOn(position, from, effect_kind::kRelic, NameOf(modifier), value,
                               {{"to", SquareName(to)}});
      if (by_aura) return ByAura(std::move(effect));
      return effect;
    });
  };
  const int beyond_base = Distance(from, to) - position.modifiers().base_range();
  if (beyond_base > 0) emit(Modifier::kRangeBonus, beyond_base, Distance(from, to) > own.range);
  if (!Has(ReachWithoutSteps(position, from), to)) {
    emit(Modifier::kDirections, 1, !Has(ExtraSteps(own, position.to_move(), from), to));
  }
  if (Has(position.pieces(position.to_move()), to)) emit(Modifier::kCaptureFlags, 1);
}

// HP is spent from the bottom up: the plain piece's own, then the presets', then the bonus. This is
// the source of the part that a survivor has reached, or empty if it is still on its own.
std::string_view Saviour(const Modifiers& modifiers, Kind kind, int32_t wounds_milli) {
  if (wounds_milli >= modifiers.PresetHp(kind) * kHpMilli) return NameOf(Modifier::kHpBonus);
  if (wounds_milli >= modifiers.base_hp() * kHpMilli) return kFirstBlood;
  return wounds_milli >= kHpMilli ? kPieceHp : "";
}

void EmitAttack(const Position& position, Square from, Square victim, Context& context) {
  const int32_t damage = position.TraitsAt(victim).damage_milli;
  const int32_t hp_left = position.HpAt(victim) - damage;
  const std::string_view attacker = KindName(position.KindAt(from));
  const auto attacker_id = [&] { return Detail("attacker", SquareName(position.IdAt(from))); };
  if (damage < kHpMilli) {
    const int32_t without_auras = TraitsWithoutAuras(position, victim).damage_milli;
    const auto spares = [&](int32_t milli) {
      return EffectOn(position, victim, effect_kind::kRelic, NameOf(Modifier::kResistance), milli,
                      {{"damage_milli", damage}});
    };
    if (without_auras < kHpMilli) context.Emit([&] { return spares(kHpMilli - without_auras); });
    if (damage < without_auras)
      context.Emit([&] { return ByAura(spares(without_auras - damage)); });
  }
  if (hp_left <= 0) {
    context.Emit(
        [&] { return EffectOn(position, victim, kCapture, attacker, 1, {attacker_id()}); });
    return;
  }
  context.Emit([&] {
    return EffectOn(position, victim, kDamage, attacker, damage,
                    {attacker_id(), {"hp_milli", hp_left}});
  });
  if (damage == 0) return;
  const int32_t wounds = position.WoundsAt(victim) + damage;
  const auto saves = [&](std::string_view source) {
    return EffectOn(position, victim, effect_kind::kRelic, source, hp_left);
  };
  const std::string_view saviour = Saviour(position.modifiers(), position.KindAt(victim), wounds);
  if (wounds >= TraitsWithoutAuras(position, victim).max_hp_milli) {
    context.Emit([&] { return ByAura(saves(NameOf(Modifier::kHpBonus))); });
  } else if (!saviour.empty()) {
    context.Emit([&] { return saves(saviour); });
  }
}

void EmitPromotion(const Position& position, Move move, Context& context) {
  const auto emit = [&](std::string_view kind, std::string_view source, Kind becomes) {
    context.Emit([&] {
      return EffectOn(position, move.from(), kind, source, 1, {{"becomes", KindName(becomes)}});
    });
  };
  if (const Kind forced = position.TraitsAt(move.from()).promotion; forced != kNoKind) {
    emit(effect_kind::kRelic, NameOf(Modifier::kPromotion), forced);
  }
  if (move.promotion() != kNoKind) emit(kPromoted, KindName(kPawn), move.promotion());
}

// For each modifier, how many of its values cover the side's pieces; and 1 for each preset.
std::map<std::string_view, int> Holdings(const Modifiers& modifiers, Color side, Bitboard ids) {
  std::map<std::string_view, int> stacks = {{kPieceHp, modifiers.piece_hp().has_value()},
                                            {kShortRange, modifiers.short_range().has_value()},
                                            {kFirstBlood, modifiers.first_blood().has_value()}};
  for (const Grant& grant : modifiers.grants()) {
    const Identity& subject = grant.entry.subject;
    if (grant.entry.per_instance ? Has(ids, subject.id) : subject.color == side) {
      const bool custom = grant.modifier == Modifier::kCustom;
      const std::string_view name = custom ? grant.custom : NameOf(grant.modifier);
      ++stacks[grant.aura ? kAura : name];
    }
  }
  return stacks;
}

std::string DescribeFiring(const Effect& effect, const std::string& piece) {
  const std::string owner = fmt::format("The {} of {}", effect.source, piece);
  const std::string_view does = effect.Text("does");
  if (effect.kind == effect_kind::kRelicBlocked) return owner + " is on cooldown.";
  if (does == "grant") {
    return fmt::format("{} gives the piece on {} its grant for {} turns.", owner, effect.Text("to"),
                       effect.value);
  }
  return fmt::format("{} {}s the piece on {} by {} HP.", owner, does, effect.Text("to"),
                     Decimal(effect.value));
}

std::string DescribeModifier(const Effect& effect, const std::string& piece) {
  if (effect.source == kAura) {
    Effect lent = effect;
    lent.source = effect.Text("modifier");
    return DescribeModifier(lent, piece) + " An aura lends it.";
  }
  const std::string_view source = effect.source;
  if (source == NameOf(Modifier::kRangeBonus)) {
    return fmt::format("Its range bonus lets {} reach {}, {} beyond the base range.", piece,
                       effect.Text("to"), effect.value);
  }
  if (source == NameOf(Modifier::kDirections)) {
    return fmt::format("An extra direction lets {} step to {}.", piece, effect.Text("to"));
  }
  if (source == NameOf(Modifier::kCaptureFlags)) {
    return fmt::format("CAN_CAPTURE_OWN lets {} attack its own side on {}.", piece,
                       effect.Text("to"));
  }
  if (source == NameOf(Modifier::kPromotion)) {
    return fmt::format("The profile decides that {} {} a {}.", piece,
                       effect.Text("becomes") == KindName(kPawn) ? "stays" : "becomes",
                       effect.Text("becomes"));
  }
  if (source == NameOf(Modifier::kResistance)) {
    return fmt::format("Resistance spares {} {} of 1 damage.", piece, Decimal(effect.value));
  }
  return fmt::format("Thanks to {}, {} survives with {} HP.", source, piece, Decimal(effect.value));
}

}  // namespace

void EmitMoveEffects(const Position& position, Move move, Context& context) {
  if (move.castles()) return;
  if (position.modified()) EmitEnabler(position, move, context);
  if (const Square victim = position.Victim(move.from(), move.to()); victim != kNoSquare) {
    EmitAttack(position, move.from(), victim, context);
    if (position.Survives(victim)) return;
  }
  if (position.IsPawnToLastRank(move.from(), move.to())) EmitPromotion(position, move, context);
}

void EmitFiring(const Position& position, const Firing& firing, Context& context) {
  const Custom& custom = *firing.custom;
  if (firing.to == kNoSquare) {
    return context.Emit([&] {
      return EffectOn(firing.owner, firing.from, effect_kind::kRelicBlocked, custom.name, 0,
                      {{"reason", "cooldown"}});
    });
  }
  const char* change = custom.heal_milli > 0 ? kHeal : kDamage;
  context.Emit([&] {
    return EffectOn(firing.owner, firing.from, effect_kind::kRelic, custom.name, firing.value,
                    {{"does", custom.grants.empty() ? change : "grant"},
                     {"to", SquareName(firing.to)},
                     {"recipient", SquareName(position.IdAt(firing.to))}});
  });
  if (!custom.grants.empty() || firing.value == 0) return;
  context.Emit([&] {
    Effect effect = EffectOn(position, firing.to, change, custom.name, firing.value,
                             {{"hp_milli", firing.hp_milli}});
    if (custom.damage_milli > 0)
      effect.details.emplace_back("attacker", SquareName(firing.owner.id));
    return effect;
  });
}

void EmitHoldings(const Modifiers& before, const Modifiers& after,
                  const std::array<Bitboard, 2>& ids, uint32_t stage, Context& context) {
  if (before.plain() && after.plain()) return;
  for (const Color side : kColors) {
    std::map<std::string_view, int> held = Holdings(before, side, ids[side]);
    std::map<std::string_view, int> holdings = Holdings(after, side, ids[side]);
    for (const auto& holding : held) holdings.try_emplace(holding.first, 0);
    for (const auto& holding : holdings) {
      const int change = holding.second - held[holding.first];
      if (change == 0) continue;
      context.Emit([&] {
        return HoldingEffect(change > 0 ? effect_kind::kGained : effect_kind::kLost, holding.first,
                             side, stage, holding.second, Audience::Everyone());
      });
    }
  }
}

Effect LayoutRollEffect(uint32_t chess960_number) {
  return {.kind = kRoll,
          .source = "chess960",
          .target = "layout",
          .value = chess960_number,
          .details = {{"sides", kChess960Positions}},
          .audience = Audience::Everyone()};
}

std::string DescribeEffect(const Effect& effect) {
  const Color side = effect.Number("seat") == 0 ? kWhite : kBlack;
  const std::string piece =
      fmt::format("the {} {} on {}", ColorName(side), effect.Text("piece"), effect.Text("square"));
  if (effect.kind == effect_kind::kRelicBlocked || !effect.Text("does").empty()) {
    return DescribeFiring(effect, piece);
  }
  if (effect.kind == effect_kind::kRelic) return DescribeModifier(effect, piece);
  if (effect.kind == kCapture) return fmt::format("A {} captures {}.", effect.source, piece);
  if (effect.kind == kDamage) {
    return fmt::format("A {} deals {} damage to {}, which has {} HP left.", effect.source,
                       Decimal(effect.value), piece, Decimal(effect.Number("hp_milli")));
  }
  if (effect.kind == kHeal) {
    return fmt::format("That brings {} to {} HP.", piece, Decimal(effect.Number("hp_milli")));
  }
  if (effect.kind == kPromoted) {
    return fmt::format("The last rank makes {} a {}.", piece, effect.Text("becomes"));
  }
  if (effect.kind == effect_kind::kGained || effect.kind == effect_kind::kLost) {
    return fmt::format("{} {} {}, and now holds {}.", SideName(side),
                       effect.kind == effect_kind::kGained ? "gains" : "loses", effect.source,
                       effect.value);
  }
  if (effect.kind == effect_kind::kSwapApplied) return "The new profile applies.";
  if (effect.kind == effect_kind::kSwapDropped) {
    return fmt::format("The new profile is dropped: {}.", effect.Text("reason"));
  }
  if (effect.kind == kRoll) return fmt::format("Chess960 position {} is drawn.", effect.value);
  return effect.ToString();
}

}  // namespace scoresheet::chess
