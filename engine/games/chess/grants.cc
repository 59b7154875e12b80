#include "engine/games/chess/grants.h"

#include <fmt/core.h>

#include "engine/games/chess/messages.h"

namespace scoresheet::chess {
namespace {

template <typename EntryMessage>
void AddGrants(const Entry& entry, const EntryMessage& message, std::vector<Grant>& grants) {
  const auto add = [&](Modifier modifier, int32_t value, int element = 0) {
    grants.push_back({entry, modifier, value, element});
  };
  if (message.has_hp_bonus()) add(Modifier::kHpBonus, message.hp_bonus());
  if (message.has_range_bonus()) add(Modifier::kRangeBonus, message.range_bonus());
  for (int i = 0; i < message.directions_size(); ++i) {
    add(Modifier::kDirections, message.directions(i), i);
  }
  for (int i = 0; i < message.capture_flags_size(); ++i) {
    add(Modifier::kCaptureFlags, message.capture_flags(i), i);
  }
  if (message.promotion() != v1::PROMOTION_UNSPECIFIED) {
    add(Modifier::kPromotion, message.promotion());
  }
  if (message.has_damage_resistance_permille()) {
    add(Modifier::kResistance, message.damage_resistance_permille());
  }
}

}  // namespace

std::string Entry::Path() const {
  return fmt::format("{}[{}]", per_instance ? "per_instance" : "per_type", index);
}

std::string Entry::Name() const {
  if (per_instance) return "square " + SquareName(subject.id);
  return fmt::format("{} {}s", ColorName(subject.color), KindName(subject.kind));
}

std::string Grant::Path() const {
  const std::string field = fmt::format("{}.{}", entry.Path(), NameOf(modifier));
  const bool listed = modifier == Modifier::kDirections || modifier == Modifier::kCaptureFlags;
  return listed ? fmt::format("{}[{}]", field, element) : field;
}

std::string Grant::Value() const {
  const auto without = [](std::string_view prefix, const std::string& name) {
    return name.substr(std::min(prefix.size(), name.size()));
  };
  switch (modifier) {
    case Modifier::kDirections:
      return without("DIRECTION_", v1::Direction_Name(value));
    case Modifier::kCaptureFlags:
      return without("CAPTURE_FLAG_", v1::CaptureFlag_Name(value));
    case Modifier::kPromotion:
      return without("PROMOTION_", v1::Promotion_Name(value));
    case Modifier::kResistance:
      return Decimal(value);
    default:
      return fmt::format("{:+}", value);
  }
}

std::string Grant::Phrase() const {
  switch (modifier) {
    case Modifier::kHpBonus:
      return Value() + " HP";
    case Modifier::kRangeBonus:
      return Value() + " range";
    case Modifier::kDirections:
      return "steps " + Value();
    case Modifier::kPromotion:
      return "promotion " + Value();
    case Modifier::kResistance:
      return "resistance " + Value();
    default:
      return Value();
  }
}

std::vector<Grant> ReadGrants(const v1::Profile& profile) {
  std::vector<Grant> grants;
  for (int i = 0; i < profile.per_instance_size(); ++i) {
    const v1::InstanceEntry& message = profile.per_instance(i);
    const Identity subject{.id = ParseSquare(message.square()).value_or(kNoSquare)};
    AddGrants({.per_instance = true, .index = i, .subject = subject}, message, grants);
  }
  for (int i = 0; i < profile.per_type_size(); ++i) {
    const v1::TypeEntry& message = profile.per_type(i);
    const bool has_color = message.color() != v1::COLOR_UNSPECIFIED;
    const Identity subject{.color = FromProto(message.color()),
                           .kind = has_color ? FromProto(message.piece()) : kNoKind};
    AddGrants({.index = i, .subject = subject}, message, grants);
  }
  return grants;
}

std::string Decimal(int64_t thousandths) {
  std::string text = fmt::format("{}.{:03}", thousandths / 1000, thousandths % 1000);
  while (text.back() == '0') text.pop_back();
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace scoresheet::chess
