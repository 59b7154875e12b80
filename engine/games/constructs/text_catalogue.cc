// The catalogue. A description is made from the row and the numbers that combat uses, so the two
// cannot drift apart.

#include <fmt/core.h>

#include "engine/games/constructs/text.h"

namespace scoresheet::constructs {
namespace {

using Entry = scoresheet::v1::CatalogueEntry;

void AddDetails(std::initializer_list<Detail> details, Entry& entry) {
  for (const Detail& detail : details) *entry.add_details() = detail.ToProto();
}

std::string ShareOfPower(int32_t percent, Colour colour) {
  return fmt::format("{}% of {} power", percent, colour == kPlain ? "mean" : NameOf(colour));
}

std::string Lasting(StatusKind kind, Colour colour, std::string_view amount, int32_t turns) {
  return fmt::format("{} for {}", StatusPhrase(NameOf(kind), NameOf(colour), amount),
                     Counted(turns, "turn"));
}

// What happens to the target, to follow its name.
std::string StepPhrase(const Step& step, const SkillNumbers& numbers) {
  const std::string power = ShareOfPower(numbers.power, step.colour);
  const auto lasting = [&](std::string_view amount) {
    return Lasting(step.status, step.colour, amount, numbers.turns);
  };
  switch (step.verb) {
    case Step::kDamage:
      return fmt::format(
          "takes {} in {} damage{}", power, NameOf(step.colour),
          numbers.spread > 0 ? fmt::format(" (give or take {}%)", numbers.spread) : "");
    case Step::kHeal:
      return "is healed by " + power;
    case Step::kStripBuffs:
      return "loses its buffs";
    case Step::kStripDebuffs:
      return "loses its debuffs";
    case Step::kShortenCooldowns:
      return fmt::format("has {} taken off its other cooldowns", Counted(numbers.turns, "turn"));
    case Step::kRaise:
      return lasting(fmt::format("+{}%", numbers.percent));
    case Step::kLower:
      return lasting(fmt::format("-{}%", numbers.percent));
    default:
      return lasting(power);
  }
}

std::string HybridPhrase(const Profile& profile, Item hybrid) {
  const v1::Hybrids& rules = profile.hybrids();
  if (hybrid->boost != Boost::kDamage) {
    const Rider rider = RiderOf(profile, hybrid);
    return Lasting(rider.status, kPlain, fmt::format("{:+}%", rider.percent), rider.turns);
  }
  if (!hybrid->skill().hostile()) {
    return fmt::format("gets back {}% of the caster's max life", rules.ally_damage().percent());
  }
  return fmt::format("takes {} in bonus damage, with a {}% chance to crit for {}% of that",
                     ShareOfPower(BonusPower(profile, hybrid), kPlain),
                     rules.enemy_damage().crit_chance(), rules.enemy_damage().crit_percent());
}

void DescribeSkill(const Profile& profile, Item item, Entry& entry) {
  constexpr std::pair<std::string_view, std::string_view> kAims[] = {{"enemy", "An enemy"},
                                                                     {"enemy_team", "Each enemy"},
                                                                     {"ally", "An ally"},
                                                                     {"self", "The caster"}};
  const Skill& skill = item->skill();
  const auto [aim, subject] = kAims[static_cast<size_t>(skill.aim)];
  const SkillNumbers numbers = NumbersOf(profile, item);

  std::string text = fmt::format("{} {}", subject, StepPhrase(skill.steps[0], numbers));
  if (skill.steps[1].verb != Step::kNothing) text += ", and " + StepPhrase(skill.steps[1], numbers);
  if (item->kind == ItemKind::kHybrid) text += ". It also " + HybridPhrase(profile, item);
  entry.set_description(
      fmt::format("{}. Speed {}, cooldown {}.", text, numbers.speed, numbers.cooldown));
  AddDetails({{"aim", aim},
              {"speed", numbers.speed},
              {"cooldown", numbers.cooldown},
              {"power", numbers.power},
              {"spread", numbers.spread},
              {"percent", numbers.percent},
              {"turns", numbers.turns}},
             entry);
}

void DescribeSpec(const Profile& profile, Item spec, Entry& entry) {
  const int32_t bonus = SpecBonus(profile, spec, 0);
  std::string text = fmt::format("Raises its wearer's {} by {}%", NameOf(spec->boost), bonus);
  AddDetails({{"raises", NameOf(spec->boost)}, {"bonus", bonus}}, entry);
  if (spec->blend != Blend::kNone) {
    const auto [first, second] = ColoursOf(spec->blend);
    const std::string colours =
        first == second ? std::string(NameOf(first))
                        : fmt::format("each of {} and {}", NameOf(first), NameOf(second));
    text += fmt::format(". By the team's count of {}", colours);
    int reached = 0;
    for (const int32_t threshold : Thresholds(profile)) {
      const int32_t grown = SpecBonus(profile, spec, ++reached);
      text += fmt::format("{} {}% from {}", reached == 1 ? ":" : ",", grown, threshold);
      AddDetails({{fmt::format("threshold_{}", reached), threshold},
                  {fmt::format("bonus_{}", reached), grown}},
                 entry);
    }
  }
  entry.set_description(text + ".");
}

Entry EntryFor(const Profile& profile, Item item) {
  constexpr const char* kKinds[] = {"colour", "skill", "spec", "hybrid"};
  Entry entry;
  entry.set_id(item->id);
  entry.set_name(item->name);
  entry.set_kind(kKinds[static_cast<size_t>(item->kind)]);
  if (const std::optional<Recipe> recipe = RecipeOf(item)) {
    for (const Item part : *recipe) entry.add_recipe(part->id);
  } else {
    AddDetails({{"cost", PriceOf(profile, item)}}, entry);
  }
  if (item->kind == ItemKind::kColour) {
    entry.set_description("Two colours turn a base skill or a plain spec into a coloured one.");
    return entry;
  }

  Bag alone;
  alone.Add(item);
  const auto [red, green, blue] = CountColours({&alone, 1});
  AddDetails({{"tier", item->tier}, {"red", red}, {"green", green}, {"blue", blue}}, entry);
  if (item->castable()) {
    DescribeSkill(profile, item, entry);
  } else {
    DescribeSpec(profile, item, entry);
  }
  return entry;
}

}  // namespace

std::vector<Entry> ListCatalogue(const Profile& profile) {
  std::vector<Entry> entries;
  for (const Item item : Item::All()) entries.push_back(EntryFor(profile, item));
  return entries;
}

}  // namespace scoresheet::constructs
