#include "engine/games/chess/modifiers.h"

#include <algorithm>

#include "scoresheet/chess/v1/chess.pb.h"

namespace scoresheet::chess {
namespace {

bool HasPreset(const v1::Profile& profile, std::string_view preset) {
  const auto& presets = profile.presets();
  return std::find(presets.begin(), presets.end(), preset) != presets.end();
}

// An attack times each share let through, rounded down once. The exact product of a dozen shares
// outgrows any integer type, so it is kept in digits of base 1000.
int32_t DamageThrough(const std::vector<int32_t>& resistances) {
  std::vector<int32_t> fraction;  // The least significant digit first.
  int32_t whole = kHpMilli;
  for (const int32_t resistance : resistances) {
    if (resistance == kFullResistance) return 0;
    fraction.push_back(whole);
    whole = 0;
    for (int32_t& digit : fraction) {
      const int32_t product = digit * (kFullResistance - resistance) + whole;
      digit = product % kFullResistance;
      whole = product / kFullResistance;
    }
  }
  return std::max(whole, 1);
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
  if (profile.presets().empty() && profile.per_type().empty() && profile.per_instance().empty()) {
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
      piece_hp_(HasPreset(profile, kPieceHp)),
      short_range_(HasPreset(profile, kShortRange)),
      first_blood_(HasPreset(profile, kFirstBlood)),
      traits_(kSquares * kColors.size() * kKinds.size()) {
  Bitboard singled_out = 0;
  for (const Grant& grant : grants_) {
    if (grant.entry.subject.id != kNoSquare) singled_out |= Bit(grant.entry.subject.id);
    has_extra_steps_ |= grant.modifier == Modifier::kDirections;
  }
  for (const Color color : kColors) {
    for (const Kind kind : kKinds) {
      const Traits of_type = Combine({kNoSquare, color, kind});
      for (Square id = 0; id < kSquares; ++id) {
        const Identity piece{id, color, kind};
        traits_[IndexOf(piece)] = Has(singled_out, id) ? Combine(piece) : of_type;
      }
    }
  }
}

Traits Modifiers::Combine(const Identity& piece) const {
  Traits traits;
  int hp = PresetHp(piece.kind);
  int range = base_range();
  std::vector<int32_t> resistances;
  for (const Grant& grant : grants_) {
    if (!grant.entry.Covers(piece)) continue;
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
        // The per-instance grant comes first, and wins.
        if (piece.kind == kPawn && traits.promotion == kNoKind) {
          traits.promotion = PromotedKind(grant.value);
        }
        break;
      case Modifier::kResistance:
        resistances.push_back(grant.value);
        break;
    }
  }
  traits.max_hp_milli = std::max(hp, 1) * kHpMilli;
  traits.damage_milli = DamageThrough(resistances);
  if (Slides(piece.kind)) traits.range = static_cast<uint8_t>(std::min(range, kFullRange));
  return traits;
}

}  // namespace scoresheet::chess
