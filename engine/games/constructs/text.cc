#include "engine/games/constructs/text.h"

#include <fmt/core.h>

#include "engine/core/status.h"

namespace scoresheet::constructs {
namespace {

struct StatusWording {
  StatusKind kind;
  std::string_view phrase;  // {0} is the amount, and {1} the colour with a space after it.
};

constexpr StatusWording kStatusWordings[] = {
    {StatusKind::kStun, "is stunned"},
    {StatusKind::kBanish, "cannot act or be targeted"},
    {StatusKind::kSeal, "cannot use {1}skills"},
    {StatusKind::kReflect, "turns enemies' skills back on their casters"},
    {StatusKind::kIntercept, "takes the skills that enemies aim at its allies"},
    {StatusKind::kSustain, "cannot fall below 1 life"},
    {StatusKind::kInvert, "is healed by damage and damaged by healing"},
    {StatusKind::kSpeed, "has {0} speed"},
    {StatusKind::kDamageDealt, "deals {0} {1}damage"},
    {StatusKind::kDamageTaken, "takes {0} damage"},
    {StatusKind::kHealing, "gets {0} healing"},
    {StatusKind::kMaxLife, "has {0} max life"},
    {StatusKind::kAbsorb, "adds {0} of the life it loses to each power"},
    {StatusKind::kWound, "takes {0} in {1}damage each turn"},
    {StatusKind::kDrain, "is drained of {0} each turn, which heals the caster,"},
    {StatusKind::kRegen, "is healed by {0} each turn"},
    {StatusKind::kShield, "has a shield of {0}"},
    {StatusKind::kCounter, "hits back at attackers with {0} in {1}damage"},
    {StatusKind::kElectrify, "makes attackers take {0} in {1}damage each turn,"},
};

const StatusWording* FindWording(std::string_view status) {
  for (const StatusWording& wording : kStatusWordings) {
    if (NameOf(wording.kind) == status) return &wording;
  }
  return nullptr;
}

std::string DescribeStatus(const Effect& effect) {
  const StatusWording* wording = FindWording(effect.Text("status"));
  const bool percentage = wording != nullptr && wording->kind <= StatusKind::kAbsorb;
  const std::string amount =
      percentage ? fmt::format("{:+}%", effect.value) : std::to_string(effect.value);
  return fmt::format("{}: {} {} for {}.", ItemName(effect.source), effect.target,
                     StatusPhrase(effect.Text("status"), effect.Text("colour"), amount),
                     Counted(effect.Number("turns"), "turn"));
}

std::string DescribeLifeChange(const Effect& effect) {
  const bool damage = effect.kind == "damage";
  std::string notes;
  if (effect.Number("raw") != effect.value) notes += fmt::format(" of {}", effect.Number("raw"));
  if (effect.Number("absorbed") > 0)
    notes += fmt::format(", {} shielded", effect.Number("absorbed"));
  if (effect.Flag("sustained")) notes += ", sustained";
  if (effect.Flag("inverted")) notes += ", inverted";
  return fmt::format("Construct {}'s {} {} {} for {}{}, leaving {} life.", effect.Number("by"),
                     ItemName(effect.source), damage ? "hits" : "heals", effect.target,
                     effect.value, notes, effect.Number("life"));
}

std::string DescribeRoll(const Effect& effect) {
  if (effect.source == "spread") {
    return fmt::format("The damage of {} rolls {}%, from {}% to {}%.", effect.target, effect.value,
                       effect.Number("low"), effect.Number("high"));
  }
  if (effect.source == "crit") {
    return fmt::format("The crit die of {} rolls {}, and needs less than {}: {}.", effect.target,
                       effect.value, effect.Number("chance"),
                       effect.Flag("crit") ? "a crit" : "no crit");
  }
  if (effect.source == "order") {
    return fmt::format("Of {} equally fast skills, a roll puts that of {} first.",
                       effect.Number("tied"), effect.target);
  }
  return fmt::format("The teams are level, and a coin picks {}.", effect.target);
}

std::string DescribeRelic(const Effect& effect) {
  const std::string_view name = ItemName(effect.source);
  const std::string_view rule = effect.Text("rule");
  if (rule.empty()) {
    return fmt::format("{} raises the {} of {} by {}%, with {} reached.", name,
                       effect.Text("raises"), effect.target, effect.value,
                       Counted(effect.Number("thresholds"), "threshold"));
  }
  constexpr std::pair<std::string_view, std::string_view> kRules[] = {
      {"enemy_damage", "{} also deals {} {} bonus damage."},
      {"enemy_speed", "{} also slows {} by {}%."},
      {"enemy_life", "{} also cuts the healing of {} by {}%."},
      {"ally_damage", "{} also heals {} by {}."},
      {"ally_speed", "{} also speeds {} up by {}%."},
      {"ally_life", "{} also raises the max life of {} by {}%."},
  };
  for (const auto& [id, sentence] : kRules) {
    if (id == rule) return fmt::format(fmt::runtime(sentence), name, effect.target, effect.value);
  }
  return effect.ToString();
}

// Empty for an effect of another kind.
std::string DescribeCombat(const Effect& effect) {
  const std::string& kind = effect.kind;
  const std::string& target = effect.target;
  const std::string_view source = ItemName(effect.source);
  const std::string_view item = ItemName(effect.Text("item"));
  if (kind == "cast") {
    return fmt::format("Construct {} casts {} on {}, at speed {}.", effect.Number("caster"), item,
                       target, effect.value);
  }
  if (kind == "fizzle") {
    return fmt::format("Construct {} {}, so its {} fizzles.", effect.Number("caster"),
                       effect.Text("reason"), item);
  }
  if (kind == "redirect") {
    return fmt::format("{} turns {} from construct {} to {}.", source, item, effect.Number("from"),
                       target);
  }
  if (kind == "status_ended") {
    return fmt::format("The {} status from {} on {} is gone: {}.", effect.Text("status"), source,
                       target, effect.Text("reason"));
  }
  if (kind == "cooldown_cut") {
    return fmt::format("{} takes {} off the other cooldowns of {}.", source,
                       Counted(effect.value, "turn"), target);
  }
  if (kind == "power")
    return fmt::format("{} adds {} to each power of {}.", source, effect.value, target);
  if (kind == "fall") return fmt::format("{} fells {}.", source, target);
  if (kind == "damage" || kind == "heal") return DescribeLifeChange(effect);
  if (kind == "status") return DescribeStatus(effect);
  if (kind == "roll") return DescribeRoll(effect);
  return kind == effect_kind::kRelic ? DescribeRelic(effect) : "";
}

}  // namespace

std::string Counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view ItemName(std::string_view id) {
  const std::optional<Item> item = Item::Find(id);
  return item ? (*item)->name : id;
}

std::string ClassTitle(std::string_view class_name) {
  if (class_name == ClassName(Blend::kNone)) return "no class";
  std::string title;
  for (const char letter : class_name) {
    const bool first = title.empty() || title.back() == '-';
    title += letter == '_' ? '-' : static_cast<char>(first ? letter - 'a' + 'A' : letter);
  }
  return title;
}

std::string StatusPhrase(std::string_view status, std::string_view colour,
                         std::string_view amount) {
  const StatusWording* wording = FindWording(status);
  if (wording == nullptr) return fmt::format("has {}", status);
  return fmt::format(fmt::runtime(wording->phrase), amount,
                     colour == NameOf(kPlain) ? "" : fmt::format("{} ", colour));
}

std::string DescribeAction(const v1::Action& action, const Profile& profile) {
  const auto name = [](const std::string& id) {
    return Item::Find(id) ? std::string(ItemName(id)) : Quote(id);
  };
  switch (action.kind_case()) {
    case v1::Action::kBuy:
      return fmt::format(
          "Buy {} for {}", name(action.buy().item()),
          Counted(PriceOf(profile, Item::Find(action.buy().item()).value_or(Item())), "coin"));
    case v1::Action::kCombine: {
      const absl::StatusOr<Recipe> recipe = ReadRecipe(action.combine());
      if (!recipe.ok() || !Product(*recipe)) return "Combine items that make nothing";
      const auto [a, b, c] = *recipe;
      return fmt::format("Combine {}, {} and {} into {}", a->name, b->name, c->name,
                         (*Product(*recipe))->name);
    }
    case v1::Action::kEquip:
      return fmt::format("Equip construct {} with {}", action.equip().construct(),
                         name(action.equip().item()));
    case v1::Action::kUnequip:
      return fmt::format("Take {} off construct {}", name(action.unequip().item()),
                         action.unequip().construct());
    case v1::Action::kReady:
      return "Ready for the duel";
    case v1::Action::kCast: {
      const v1::Cast& cast = action.cast();
      return fmt::format("Construct {} will cast {}{}", cast.construct(), name(cast.skill()),
                         cast.has_target() ? fmt::format(" on construct {}", cast.target()) : "");
    }
    default:
      return "Do nothing";
  }
}

std::string DescribeEffect(const Effect& effect) {
  if (std::string combat = DescribeCombat(effect); !combat.empty()) return combat;
  const std::string& kind = effect.kind;
  const std::string_view item = ItemName(effect.source);
  if (kind == effect_kind::kOffered)
    return fmt::format("The shop offers {} to {}.", item, effect.target);
  if (kind == effect_kind::kGained || kind == effect_kind::kLost) {
    return fmt::format("Seat {} {} {}, and has {}.", effect.Number("seat"),
                       kind == effect_kind::kGained ? "gains" : "uses up", item, effect.value);
  }
  if (kind == "duel_joined") {
    return fmt::format("Duel {}: {} joins as {}, wearing {} red, {} green and {} blue.",
                       effect.value, effect.target, ClassTitle(effect.source), effect.Number("red"),
                       effect.Number("green"), effect.Number("blue"));
  }
  if (kind == "duel_won") {
    return fmt::format("The duel goes to {} in turn {}, {}.", effect.target, effect.value,
                       effect.source == "knockout" ? "by a knockout" : "at the turn limit");
  }
  if (kind == "class_result") {
    return fmt::format("As {}, {} {} the match against {}.", ClassTitle(effect.source),
                       effect.target, effect.value == 1 ? "wins" : "loses",
                       ClassTitle(effect.Text("against")));
  }
  return effect.ToString();
}

}  // namespace scoresheet::constructs
