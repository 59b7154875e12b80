#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/core/status.h"
#include "engine/games/chess/text.h"

namespace scoresheet::chess {
namespace {

using scoresheet::v1::Attribute;

constexpr std::string_view kDefaultSource = "default";

absl::StatusOr<Square> FindPiece(const Position& position, std::string_view subject) {
  constexpr auto kUnknown = scoresheet::v1::REASON_UNKNOWN_NAME;
  constexpr std::string_view kById = "id:";
  const bool by_id = subject.starts_with(kById);
  const std::optional<Square> named = ParseSquare(subject.substr(by_id ? kById.size() : 0));
  if (!named) {
    return Refuse(kUnknown, "expected a square such as e4, or a piece such as id:e2, found {}",
                  Quote(subject));
  }
  for (const Square square : Squares(position.occupied())) {
    if ((by_id ? position.IdAt(square) : square) == *named) return square;
  }
  return Refuse(kUnknown, "no piece on the board {} on {}", by_id ? "started" : "stands",
                SquareName(*named));
}

void AddSource(Attribute& attribute, std::string_view source, std::string_view value) {
  scoresheet::v1::Contribution& contribution = *attribute.add_sources();
  contribution.set_source(std::string(source));
  contribution.set_value(std::string(value));
}

std::string PresetSource(std::string_view preset, const std::optional<Layer>& layer) {
  return layer ? fmt::format("preset {}{}", preset, layer->suffix) : std::string(kDefaultSource);
}

std::string MoreTurns(int turns) {
  return fmt::format("{} more turn{}", turns, turns == 1 ? "" : "s");
}

// The values come from the traits that play uses, so the two cannot disagree.
class Breakdown {
 public:
  Breakdown(const Position& position, Square square)
      : position_(position),
        square_(square),
        modifiers_(position.modifiers()),
        piece_(position.IdentityAt(square)),
        traits_(position.TraitsAt(square)) {}

  Attribute MaxHp() const {
    Attribute max_hp = FromEntries("max_hp", Modifier::kHpBonus, "add");
    if (modifiers_.first_blood() && piece_.kind == kKing) {
      AddSource(max_hp, PresetSource(kFirstBlood, modifiers_.first_blood()),
                fmt::format("{:+}", kFirstBloodKingBonus));
    }
    AddSource(max_hp, PresetSource(kPieceHp, modifiers_.piece_hp()),
              std::to_string(modifiers_.base_hp()));
    max_hp.set_value(Decimal(traits_.max_hp_milli));
    return max_hp;
  }

  Attribute Range() const {
    Attribute range = FromEntries("range", Modifier::kRangeBonus, "add");
    AddSource(range, PresetSource(kShortRange, modifiers_.short_range()),
              std::to_string(modifiers_.base_range()));
    range.set_value(Slides(piece_.kind) ? std::to_string(traits_.range) : "does not slide");
    return range;
  }

  Attribute Union(Modifier modifier) const {
    return Unite(FromEntries(NameOf(modifier), modifier, "union"));
  }

  Attribute Auras() const {
    Attribute auras;
    auras.set_name(std::string(kAura));
    auras.set_combination("union");
    for (const Grant* grant : modifiers_.AurasOf(piece_)) {
      AddSource(auras, grant->entry.Name(), grant->OwnersPhrase());
    }
    return Unite(std::move(auras));
  }

  Attribute Customs() const {
    Attribute customs = Union(Modifier::kCustom);
    for (const Custom& custom : modifiers_.customs()) {
      if (const int turns = position_.CooldownAt(square_, custom); turns > 0) {
        AddSource(customs, "cooldown of " + custom.name, MoreTurns(turns));
      }
    }
    return customs;
  }

  Attribute Promotion() const {
    const bool layered = std::ranges::any_of(modifiers_.grants(), [](const Grant& grant) {
      return grant.modifier == Modifier::kPromotion && grant.entry.layer.index >= 0;
    });
    Attribute promotion =
        FromEntries("promotion", Modifier::kPromotion,
                    layered ? "later layer wins, then per-instance" : "per-instance wins");
    AddSource(promotion, kDefaultSource, "player's choice");
    promotion.set_value(piece_.kind == kPawn ? promotion.sources(0).value() : "not a pawn");
    return promotion;
  }

  Attribute Resistance() const {
    Attribute resistance = FromEntries("damage_resistance", Modifier::kResistance, "multiply");
    AddSource(resistance, kDefaultSource, "0");
    resistance.set_value(Decimal(kHpMilli - traits_.damage_milli));
    return resistance;
  }

 private:
  static Attribute Unite(Attribute attribute) {
    std::vector<std::string> members;
    for (const auto& source : attribute.sources()) {
      if (std::ranges::count(members, source.value()) == 0) members.push_back(source.value());
    }
    attribute.set_value(members.empty() ? "none" : fmt::format("{}", fmt::join(members, ", ")));
    AddSource(attribute, kDefaultSource, "none");
    return attribute;
  }

  Attribute FromEntries(std::string_view name, Modifier modifier,
                        std::string_view combination) const {
    Attribute attribute;
    attribute.set_name(std::string(name));
    attribute.set_combination(std::string(combination));
    for (const Grant& grant : modifiers_.grants()) {
      if (grant.modifier != modifier || !grant.AppliesTo(piece_)) continue;
      AddSource(attribute, grant.entry.Name(), grant.Value());
    }
    for (const Loan& loan : position_.LoansTo(square_)) {
      if (loan.grant->modifier != modifier) continue;
      AddSource(attribute, LoanSource(position_, loan), loan.grant->Value());
    }
    return attribute;
  }

  const Position& position_;
  Square square_;
  const Modifiers& modifiers_;
  Identity piece_;
  const Traits& traits_;
};

}  // namespace

std::string LoanSource(const Position& position, const Loan& loan) {
  if (loan.custom != nullptr) {
    return fmt::format("{}{}, {}", loan.custom->name, loan.custom->layer.suffix,
                       MoreTurns(loan.turns_left));
  }
  return fmt::format("aura of the {} {} on {}{}", ColorName(position.ColorAt(loan.giver)),
                     KindName(position.KindAt(loan.giver)), SquareName(loan.giver),
                     loan.grant->entry.layer.suffix);
}

absl::StatusOr<std::vector<Attribute>> InspectPiece(const Position& position,
                                                    std::string_view subject) {
  ASSIGN_OR_RETURN(const Square square, FindPiece(position, subject));
  const Breakdown piece(position, square);
  std::vector attributes = {piece.MaxHp(),
                            piece.Range(),
                            piece.Union(Modifier::kDirections),
                            piece.Union(Modifier::kCaptureFlags),
                            piece.Promotion(),
                            piece.Resistance()};
  if (position.TraitsAt(square).aura_radius > 0) attributes.push_back(piece.Auras());
  if (position.TraitsAt(square).customs != 0) attributes.push_back(piece.Customs());
  return attributes;
}

}  // namespace scoresheet::chess
