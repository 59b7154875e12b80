#include "engine/games/runes/describe.h"

#include <fmt/core.h>

#include "engine/games/runes/effects.h"
#include "engine/games/runes/rune.h"

namespace scoresheet::runes {
namespace {

std::string Counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string Lives(int64_t count) { return count == 1 ? "1 life" : fmt::format("{} lives", count); }

std::string LivesNow(const Effect& effect) {
  return fmt::format("lives are {} of {}", effect.Number("lives"), effect.Number("max_lives"));
}

std::string RuleOf(Rune rune, const v1::Profile& profile, int64_t stacks) {
  switch (rune) {
    case Rune::kHardy:
      return fmt::format(
          "Gives {} and raises the maximum by as much. Taking it off lowers the maximum, but never "
          "kills.",
          Lives(stacks * profile.hardy().lives()));
    case Rune::kShieldBearer:
      return fmt::format("Gives {} at the start of each floor.",
                         Counted(stacks * profile.shield_bearer().shields(), "shield"));
    case Rune::kIronSkin:
      return fmt::format("Takes {}% off every hit. What is left rounds down, to no less than 1.",
                         profile.iron_skin().reduction_percent());
    case Rune::kUndying:
      return fmt::format("Heals {} for every {} opened while it is worn.",
                         Lives(profile.undying().lives()),
                         Counted(profile.undying().tiles(), "tile"));
    case Rune::kStoneSkin:
      return fmt::format("Takes {} off the first hit of each floor, leaving at least 1.",
                         stacks * profile.stone_skin().reduction());
    case Rune::kLuckyCharm:
      return fmt::format("Cancels {}% of hits.", profile.lucky_charm().chance_percent());
    case Rune::kSecondChance:
      return fmt::format("Once a run, a hit that would kill uses up the shields and leaves {}.",
                         Lives(profile.second_chance().lives()));
  }
  return "";
}

std::string DescribeRuneEffect(const Effect& effect) {
  const absl::StatusOr<Rune> rune = FindRune(effect.source);
  if (!rune.ok()) return effect.ToString();
  const std::string_view name = FactsOf(*rune).name;
  switch (*rune) {
    case Rune::kHardy:
      return fmt::format("{} changes the maximum by {:+}: {}", name, effect.value,
                         LivesNow(effect));
    case Rune::kShieldBearer:
      return fmt::format("{} gives {}, making {}", name, Counted(effect.value, "shield"),
                         effect.Number("shields"));
    case Rune::kUndying:
      return fmt::format("{} heals {}: {}", name, Lives(effect.value), LivesNow(effect));
    case Rune::kLuckyCharm:
      return fmt::format("{} cancels a hit of {}", name, effect.value);
    default:
      return fmt::format("{} cuts the hit from {} to {}", name, effect.Number("before"),
                         effect.Number("after"));
  }
}

std::string DescribeHolding(const Effect& effect) {
  const std::string name = RuneName(effect.source);
  if (effect.kind == effect_kind::kOffered) return "The shop offers " + name;
  return fmt::format("{} is {}: {} worn", name,
                     effect.kind == effect_kind::kGained ? "equipped" : "discarded",
                     effect.Number("stacks"));
}

}  // namespace

std::vector<scoresheet::v1::CatalogueEntry> DescribeRunes(const v1::Profile& profile,
                                                          int64_t stacks) {
  std::vector<scoresheet::v1::CatalogueEntry> entries;
  for (const RuneFacts& facts : kRunes) {
    scoresheet::v1::CatalogueEntry& entry = entries.emplace_back();
    entry.set_id(std::string(facts.id));
    entry.set_name(std::string(facts.name));
    entry.set_kind("rune");
    entry.set_description(RuleOf(facts.rune, profile, stacks));
    for (const Detail& detail :
         {Detail("category", facts.category), Detail("rarity", facts.rarity),
          Detail("cost", CostOf(facts.rune, profile)), Detail("trigger", facts.trigger),
          Detail("stackable", facts.stacks)}) {
      *entry.add_details() = detail.ToProto();
    }
  }
  return entries;
}

std::string DescribeEffect(const Effect& effect) {
  const auto is = [&](std::string_view kind) { return effect.kind == kind; };
  if (is(effect_kind::kRelic)) return DescribeRuneEffect(effect);
  if (is(effect_kind::kOffered) || is(effect_kind::kGained) || is(effect_kind::kLost)) {
    return DescribeHolding(effect);
  }
  if (is(kind::kFloorStarted)) {
    return fmt::format("Floor {} begins, {} tiles by {}", effect.value, effect.Number("rows"),
                       effect.Number("columns"));
  }
  if (is(kind::kReveal)) {
    return fmt::format("Opening {} pays {} gold", Counted(effect.value, "safe tile"),
                       effect.Number("earned"));
  }
  if (is(kind::kMonster)) {
    return fmt::format("A monster at ({}, {}) strikes for {}", effect.Number("row"),
                       effect.Number("col"), effect.value);
  }
  if (is(kind::kRoll)) {
    return fmt::format("{} rolls {} of 0 to 99, needs under {}, and {}", RuneName(effect.source),
                       effect.value, effect.Number("threshold"),
                       effect.Flag("success") ? "succeeds" : "fails");
  }
  if (is(kind::kAbsorb)) {
    return fmt::format("Shields absorb {} of {}, leaving {}", effect.value, effect.Number("before"),
                       Counted(effect.Number("shields"), "shield"));
  }
  if (is(kind::kDamage)) {
    return fmt::format("The hit deals {}, leaving {}", effect.value, Lives(effect.Number("lives")));
  }
  if (is(kind::kFloorCleared)) {
    return fmt::format("Floor {} is cleared and pays {} gold, making {}", effect.value,
                       effect.Number("earned"), effect.Number("gold"));
  }
  if (is(kind::kPurchase)) {
    const std::string item =
        FindRune(effect.source).ok() ? RuneName(effect.source) : "The " + effect.source;
    return fmt::format("{} costs {} gold, leaving {}", item, effect.value, effect.Number("gold"));
  }
  if (is(kind::kHeal)) {
    return fmt::format("The potion heals {}: {}", Lives(effect.value), LivesNow(effect));
  }
  if (is(effect_kind::kSwapApplied)) return "The new profile takes effect";
  return effect.ToString();
}

}  // namespace scoresheet::runes
