#include "engine/games/chess/modifiers.h"

#include <algorithm>
#include <iterator>

#include "engine/core/bytes.h"
#include "engine/core/hash.h"
#include "scoresheet/chess/v1/chess.pb.h"

namespace scoresheet::chess {
namespace {

// An attack times each share let through, rounded down once. The exact product of a dozen shares
// outgrows any integer type, so it is kept in digits of base 1000.
int32_t ExactDamageThrough(const std::vector<int32_t>& resistances) {
  std::vector<int32_t> fraction;  // The least significant digit first.
  int32_t whole = kHpMilli;
  for (const int32_t resistance : resistances) {
    fraction.push_back(whole);
    whole = 0;
    for (int32_t& digit : fraction) {
      const int32_t product = digit * (kFullResistance - resistance) + whole;
      digit = product % kFullResistance;
      whole = product / kFullResistance;
    }
  }
  return whole;
}

// The exact product takes quadratic time, and auras may bring hundreds of shares. An estimate that
// falls short by less than a unit for each nearly always settles it.
int32_t DamageThrough(const std::vector<int32_t>& resistances) {
  constexpr int64_t kUnits = 1'000'000'000'000;  // In a thousandth.
  int64_t estimate = kHpMilli * kUnits;
  for (const int32_t resistance : resistances) {
    if (resistance == kFullResistance) return 0;
    estimate = estimate * (kFullResistance - resistance) / kFullResistance;
  }
  const bool settled = estimate % kUnits + std::ssize(resistances) < kUnits;
  return std::max(
      settled ? static_cast<int32_t>(estimate / kUnits) : ExactDamageThrough(resistances), 1);
}

Kind PromotedKind(int32_t promotion) {
  return promotion == v1::PROMOTION_DISABLED ? kPawn : kPromotions[promotion - v1::PROMOTION_QUEEN];
}

}  // namespace

Bitboard ExtraSteps(const Traits& traits, Color owner, Square from) {
  constexpr std::array<Step, 8> kWhiteSteps = {
      {{0, 1}, {0, -1}, {-1, 0}, {1, 0}, {-1, 1}, {1, 1}, {-1, -1}, {1, -1}}};
  const int facing = owner == kWhite ? 1 : -1;
  Bitboard steps = 0;
  for (size_t i = 0; i < kWhiteSteps.size(); ++i) {
    if ((traits.directions >> i & 1) == 0) continue;
    steps |= Ray(from, {kWhiteSteps[i].files * facing, kWhiteSteps[i].ranks * facing}, 1);
  }
  return steps;
}

std::shared_ptr<const Modifiers> Modifiers::From(const v1::Profile& profile) {
  if (profile.presets().empty() && profile.per_type().empty() && profile.per_instance().empty() &&
      profile.layers().empty() && profile.custom().empty()) {
    return None();
  }
  return std::shared_ptr<const Modifiers>(new Modifiers(profile));
}

const std::shared_ptr<const Modifiers>& Modifiers::None() {
  static const std::shared_ptr<const Modifiers> kNone(new Modifiers(v1::Profile()));
  return kNone;
}

Modifiers::Modifiers(const v1::Profile& profile)
    : grants_(ReadGrants(profile)),
      customs_(ReadCustoms(profile)),
      piece_hp_(FindPreset(profile, kPieceHp)),
      short_range_(FindPreset(profile, kShortRange)),
      first_blood_(FindPreset(profile, kFirstBlood)),
      traits_(kSquares * kColors.size() * kKinds.size()) {
  Bitboard singled_out = 0;
  for (const Grant& grant : grants_) {
    if (grant.entry.subject.id != kNoSquare) singled_out |= Bit(grant.entry.subject.id);
    reversible_ |= grant.modifier == Modifier::kDirections;
    if (!grant.aura) continue;
    auras_.resize(traits_.size());
    lends_range_ |= grant.modifier == Modifier::kRangeBonus;
    lends_steps_ |= grant.modifier == Modifier::kDirections;
  }
  for (const Custom& custom : customs_) {
    lends_steps_ |= std::ranges::count(custom.grants, Modifier::kDirections, &Grant::modifier) > 0;
    reversible_ |= lends_steps_ || custom.heal_milli > 0;
  }
  for (const Color color : kColors) {
    for (const Kind kind : kKinds) {
      const Traits of_type = Combine({kNoSquare, color, kind});
      for (Square id = 0; id < kSquares; ++id) {
        const Identity piece{id, color, kind};
        traits_[IndexOf(piece)] = Has(singled_out, id) ? Combine(piece) : of_type;
        if (Of(piece).aura_radius == 0) continue;
        for (const Grant& grant : grants_) {
          if (grant.aura && grant.entry.Covers(piece)) auras_[IndexOf(piece)].push_back(&grant);
        }
      }
    }
  }
}

const Custom* Modifiers::FindCustom(uint64_t key) const {
  const auto found = std::ranges::find(customs_, key, &Custom::key);
  return found == customs_.end() ? nullptr : &*found;
}

// The hashes are summed, so that the order of the entries makes no difference to a repetition.
void Modifiers::AddAbility(const Grant& grant, Traits& traits) const {
  if (grant.aura) {
    const auto& [radius, allies, enemies] = *grant.aura;
    traits.aura_radius = std::max(traits.aura_radius, static_cast<uint8_t>(radius));
    traits.abilities += Xxh3(Encode(radius, allies, enemies, grant.modifier, grant.value));
    return;
  }
  const auto custom = std::ranges::find(customs_, grant.custom, &Custom::name);
  const auto bit = static_cast<uint16_t>(1U << (custom - customs_.begin()));
  if ((traits.customs & bit) == 0) traits.abilities += custom->hash;
  traits.customs |= bit;
}

Traits Modifiers::Combine(const Identity& piece, std::span<const Loan> loans) const {
  Traits traits;
  int hp = PresetHp(piece.kind);
  int range = base_range();
  std::vector<int32_t> resistances;
  const auto add = [&](const Grant& grant) {
    switch (grant.modifier) {
      case Modifier::kHpBonus:
        hp += grant.value;
        break;
      case Modifier::kRangeBonus:
        range += grant.value;
        break;
      case Modifier::kDirections:
        traits.directions |= 1 << (grant.value - v1::DIRECTION_FORWARD);
        break;
      case Modifier::kCaptureFlags:
        traits.captures_own |= grant.value == v1::CAPTURE_FLAG_CAN_CAPTURE_OWN;
        traits.uncapturable |= grant.value == v1::CAPTURE_FLAG_CANNOT_BE_CAPTURED;
        break;
      case Modifier::kPromotion:
        // The grant that comes first wins.
        if (piece.kind == kPawn && traits.promotion == kNoKind) {
          traits.promotion = PromotedKind(grant.value);
        }
        break;
      case Modifier::kResistance:
        resistances.push_back(grant.value);
        break;
      case Modifier::kCustom:
        AddAbility(grant, traits);
        break;
    }
  };
  for (const Grant& grant : grants_) {
    if (grant.AppliesTo(piece)) add(grant);
    if (grant.aura && grant.entry.Covers(piece)) AddAbility(grant, traits);
  }
  for (const Loan& loan : loans) add(*loan.grant);
  traits.max_hp_milli = std::max(hp, 1) * kHpMilli;
  traits.damage_milli = DamageThrough(resistances);
  if (Slides(piece.kind)) traits.range = static_cast<uint8_t>(std::min(range, kFullRange));
  return traits;
}

}  // namespace scoresheet::chess
