#include "engine/games/chess/grants.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core/hash.h"
#include "engine/core/message.h"
#include "engine/core/status.h"
#include "engine/games/chess/messages.h"

namespace scoresheet::chess {
namespace {

// `message` is an entry, an aura or a timed grant, each of which has fewer fields than the last.
void AddGrants(const Grant& blank, const auto& message, std::vector<Grant>& grants) {
  constexpr bool kIsEntry = requires { message.aura(); };
  const auto add = [&](Modifier modifier, int32_t value, int element = 0) -> Grant& {
    return grants.emplace_back(Grant{blank.entry, modifier, value, element, "", blank.aura});
  };
  if (message.has_hp_bonus()) add(Modifier::kHpBonus, message.hp_bonus());
  if constexpr (requires { message.range_bonus(); }) {
    if (message.has_range_bonus()) add(Modifier::kRangeBonus, message.range_bonus());
  }
  for (int i = 0; i < message.directions_size(); ++i) {
    add(Modifier::kDirections, message.directions(i), i);
  }
  if constexpr (kIsEntry) {
    for (int i = 0; i < message.capture_flags_size(); ++i) {
      add(Modifier::kCaptureFlags, message.capture_flags(i), i);
    }
    if (message.promotion() != v1::PROMOTION_UNSPECIFIED) {
      add(Modifier::kPromotion, message.promotion());
    }
  }
  if (message.has_damage_resistance_permille()) {
    add(Modifier::kResistance, message.damage_resistance_permille());
  }
  if constexpr (kIsEntry) {
    for (int i = 0; i < message.modifiers_size(); ++i) {
      add(Modifier::kCustom, 0, i).custom = message.modifiers(i);
    }
    const v1::Aura& aura = message.aura();
    const AuraReach reach{aura.radius(), aura.affects() != v1::AFFECTS_ENEMIES,
                          aura.affects() != v1::AFFECTS_ALLIES};
    AddGrants({.entry = blank.entry, .aura = reach}, aura, grants);
  }
}

Custom ReadCustom(const v1::CustomModifier& message, const Layer& layer) {
  Custom custom{.name = message.name(),
                .layer = layer,
                .key = Xxh3(message.name()),
                .hash = Xxh3(CanonicalBytes(message)),
                .on = static_cast<Trigger>(message.on()),
                .target = static_cast<Target>(message.target()),
                .heal_milli = message.heal_milli(),
                .damage_milli = message.damage_milli(),
                .duration_turns = message.duration_turns(),
                .cooldown_turns = message.cooldown_turns()};
  AddGrants({}, message.grant(), custom.grants);
  return custom;
}

}  // namespace

std::string Layer::Path(std::string_view field) const {
  return index < 0 ? std::string(field) : fmt::format("layers[{}].{}", index, field);
}

std::vector<LayerView> LayersOf(const v1::Profile& profile) {
  std::vector<LayerView> layers = {{Layer(), &profile}};
  for (int i = std::min(profile.layers_size(), kMostLayers) - 1; i >= 0; --i) {
    const std::string& name = profile.layers(i).name();
    const std::string suffix = " in layer " + (name.empty() ? std::to_string(i + 1) : Quote(name));
    layers.push_back({{i, suffix}, &profile.layers(i)});
  }
  return layers;
}

std::optional<Layer> FindPreset(const v1::Profile& profile, std::string_view preset) {
  for (const auto& [layer, part] : LayersOf(profile)) {
    if (std::count(part->presets().begin(), part->presets().end(), preset) > 0) return layer;
  }
  return std::nullopt;
}

std::string Entry::Path() const {
  return layer.Path(fmt::format("{}[{}]", per_instance ? "per_instance" : "per_type", index));
}

std::string Entry::Name() const {
  if (per_instance) return "square " + SquareName(subject.id) + layer.suffix;
  return fmt::format("{} {}s{}", ColorName(subject.color), KindName(subject.kind), layer.suffix);
}

std::string Grant::Path() const {
  const std::string field =
      fmt::format("{}.{}{}", entry.Path(), aura ? "aura." : "", NameOf(modifier));
  const bool listed = modifier == Modifier::kDirections || modifier == Modifier::kCaptureFlags ||
                      modifier == Modifier::kCustom;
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
    case Modifier::kCustom:
      return custom;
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

std::string Grant::OwnersPhrase() const {
  if (!aura) return Phrase();
  const std::string_view one_side = aura->allies ? "allies" : "enemies";
  return fmt::format("aura of {} for {} within {}", Phrase(),
                     aura->allies && aura->enemies ? "all" : one_side, aura->radius);
}

std::vector<Grant> ReadGrants(const v1::Profile& profile) {
  std::vector<Grant> grants;
  for (const auto& [layer, part] : LayersOf(profile)) {
    for (int i = 0; i < part->per_instance_size(); ++i) {
      const v1::InstanceEntry& message = part->per_instance(i);
      const Identity subject{.id = ParseSquare(message.square()).value_or(kNoSquare)};
      AddGrants({.entry = {true, i, subject, layer}}, message, grants);
    }
    for (int i = 0; i < part->per_type_size(); ++i) {
      const v1::TypeEntry& message = part->per_type(i);
      const bool has_color = message.color() != v1::COLOR_UNSPECIFIED;
      const Identity subject{.color = FromProto(message.color()),
                             .kind = has_color ? FromProto(message.piece()) : kNoKind};
      AddGrants({.entry = {false, i, subject, layer}}, message, grants);
    }
  }
  return grants;
}

std::string Custom::Description() const {
  constexpr std::array kWhen = {
      "?",        "moves",      "attacks a piece that survives", "survives an attack",
      "captures", "is captured"};
  constexpr std::array kWhom = {"?", "itself", "the other piece", "adjacent allies",
                                "adjacent enemies"};
  const char* whom = kWhom.at(static_cast<size_t>(target));
  std::vector<std::string> lent;
  lent.reserve(grants.size());
  for (const Grant& grant : grants) lent.push_back(grant.Phrase());
  std::string does =
      fmt::format("gives {} {} for {} turns", whom, fmt::join(lent, ", "), duration_turns);
  if (heal_milli > 0) does = fmt::format("heals {} by {} HP", whom, Decimal(heal_milli));
  if (damage_milli > 0) does = fmt::format("deals {} damage to {}", Decimal(damage_milli), whom);
  if (cooldown_turns > 1) does += fmt::format(", at most once in {} turns", cooldown_turns);
  return fmt::format("When it {}, it {}.", kWhen.at(static_cast<size_t>(on)), does);
}

std::vector<Custom> ReadCustoms(const v1::Profile& profile) {
  std::vector<Custom> customs;
  std::vector<LayerView> layers = LayersOf(profile);
  std::ranges::reverse(layers);
  for (const LayerView& view : layers) {
    for (const v1::CustomModifier& message : view.profile->custom()) {
      const auto namesake = std::ranges::find(customs, message.name(), &Custom::name);
      if (namesake != customs.end()) {
        *namesake = ReadCustom(message, view.layer);
      } else if (customs.size() <= kMostCustoms) {
        customs.push_back(ReadCustom(message, view.layer));
      }
    }
  }
  return customs;
}

std::string Decimal(int64_t thousandths) {
  std::string text = fmt::format("{}.{:03}", thousandths / 1000, thousandths % 1000);
  while (text.back() == '0') text.pop_back();
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace scoresheet::chess
