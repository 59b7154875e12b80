#include "engine/games/constructs/items.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace scoresheet::constructs {
namespace {

// After the colours, items come in families of three tiers.
constexpr size_t kSpecsPerBoost = 1 + kBlends.size();
constexpr size_t kFirstSpecFamily = kSkills;
constexpr size_t kFirstHybridFamily = kFirstSpecFamily + kBoosts.size() * kSpecsPerBoost;

std::string Capitalised(std::string_view word) {
  return fmt::format("{}{}", static_cast<char>(word.front() - 'a' + 'A'), word.substr(1));
}

ItemFacts SkillFacts(size_t number) {
  return {.kind = ItemKind::kSkill,
          .skill_number = number,
          .blend = static_cast<Blend>(number / kBaseSkills),
          .id = std::string(SkillAt(number).id),
          .name = std::string(SkillAt(number).name)};
}

ItemFacts SpecFacts(Boost boost, Blend blend) {
  ItemFacts spec{.kind = ItemKind::kSpec,
                 .boost = boost,
                 .blend = blend,
                 .id = fmt::format("{}_spec", NameOf(boost)),
                 .name = Capitalised(NameOf(boost)) + " Spec"};
  if (blend == Blend::kNone) return spec;
  const auto [first, second] = ColoursOf(blend);
  spec.id += fmt::format("_{}{}", "rgb"[first], "rgb"[second]);
  spec.name += fmt::format(" {}{}", "RGB"[first], "RGB"[second]);
  return spec;
}

ItemFacts HybridFacts(size_t number, Boost boost) {
  ItemFacts hybrid = SkillFacts(number);
  hybrid.kind = ItemKind::kHybrid;
  hybrid.boost = boost;
  hybrid.id += fmt::format("_{}", NameOf(boost));
  hybrid.name += " of " + Capitalised(NameOf(boost));
  return hybrid;
}

std::vector<ItemFacts> ListFacts() {
  std::vector<ItemFacts> all;
  const auto add_family = [&all](const ItemFacts& first) {
    all.push_back(first);
    for (int tier = 2; tier <= kTopTier; ++tier) {
      ItemFacts& higher = all.emplace_back(first);
      higher.tier = tier;
      higher.id += fmt::format("_t{}", tier);
      higher.name += fmt::format(" T{}", tier);
    }
  };
  for (const Colour colour : kColours) {
    const std::string_view id = NameOf(colour);
    all.push_back({.colour = colour, .id = std::string(id), .name = Capitalised(id)});
  }
  for (size_t number = 0; number < kSkills; ++number) add_family(SkillFacts(number));
  for (const Boost boost : kBoosts) {
    add_family(SpecFacts(boost, Blend::kNone));
    for (const Blend blend : kBlends) add_family(SpecFacts(boost, blend));
  }
  for (size_t number = kBaseSkills; number < kSkills; ++number) {
    for (const Boost boost : kBoosts) add_family(HybridFacts(number, boost));
  }
  return all;
}

const std::vector<ItemFacts>& AllFacts() {
  static const std::vector<ItemFacts> kFacts = ListFacts();
  return kFacts;
}

bool ShareAColour(Blend one, Blend other) {
  const auto [first, second] = ColoursOf(one);
  return Contains(other, first) || Contains(other, second);
}

}  // namespace

std::string_view NameOf(Boost boost) {
  constexpr std::string_view kNames[] = {"damage", "speed", "life"};
  return kNames[static_cast<size_t>(boost)];
}

Item Item::InFamily(size_t family, int tier) {
  return Item(kColours.size() + family * kTopTier + tier - 1);
}

Item Item::OfColour(Colour colour) { return Item(colour); }

Item Item::OfSkill(size_t skill_number, int tier) { return InFamily(skill_number, tier); }

Item Item::OfSpec(Boost boost, Blend blend, int tier) {
  const size_t place = static_cast<size_t>(boost) * kSpecsPerBoost + static_cast<size_t>(blend);
  return InFamily(kFirstSpecFamily + place, tier);
}

Item Item::OfHybrid(size_t skill_number, Boost boost, int tier) {
  const size_t place = (skill_number - kBaseSkills) * kBoosts.size() + static_cast<size_t>(boost);
  return InFamily(kFirstHybridFamily + place, tier);
}

std::optional<Item> Item::Find(std::string_view id) {
  static const auto kById = [] {
    std::unordered_map<std::string_view, Item> by_id;  // Never iterated.
    for (const Item item : All()) by_id.emplace(item->id, item);
    return by_id;
  }();
  const auto found = kById.find(id);
  return found != kById.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<Item> Item::All() {
  std::vector<Item> all;
  all.reserve(AllFacts().size());
  for (size_t index = 0; index < AllFacts().size(); ++index) all.push_back(Item(index));
  return all;
}

const ItemFacts* Item::operator->() const { return &AllFacts()[index_]; }

Item Item::AtTier(int tier) const { return Item(index_ + tier - (*this)->tier); }

bool Item::valid() const { return index_ < AllFacts().size(); }

std::optional<Item> Product(Recipe recipe) {
  std::sort(recipe.begin(), recipe.end());
  const auto [a, b, c] = recipe;
  if (c->kind == ItemKind::kColour) return std::nullopt;
  if (a == c) return c->tier < kTopTier ? std::optional(c.AtTier(c->tier + 1)) : std::nullopt;

  if (b->kind == ItemKind::kColour && c->blend == Blend::kNone) {
    const Blend blend = BlendOf(a->colour, b->colour);
    return c->kind == ItemKind::kSpec ? Item::OfSpec(c->boost, blend, c->tier)
                                      : Item::OfSkill(SkillNumber(c->skill_number, blend), c->tier);
  }
  if (a->kind == ItemKind::kSkill && b == c && c->kind == ItemKind::kSpec && a->tier == c->tier &&
      ShareAColour(a->blend, c->blend)) {
    return Item::OfHybrid(a->skill_number, c->boost, a->tier);
  }
  return std::nullopt;
}

std::optional<Recipe> RecipeOf(Item item) {
  if (item->tier > 1) {
    const Item lower = item.AtTier(item->tier - 1);
    return Recipe{lower, lower, lower};
  }
  if (item->blend == Blend::kNone) return std::nullopt;
  if (item->kind == ItemKind::kHybrid) {
    const Item spec = Item::OfSpec(item->boost, item->blend);
    return Recipe{Item::OfSkill(item->skill_number), spec, spec};
  }
  const auto [first, second] = ColoursOf(item->blend);
  return Recipe{Item::OfColour(first), Item::OfColour(second),
                item->kind == ItemKind::kSpec ? Item::OfSpec(item->boost)
                                              : Item::OfSkill(item->skill_number % kBaseSkills)};
}

void Bag::Add(Item item) { items_.insert(std::upper_bound(begin(), end(), item), item); }

bool Bag::Take(Item item) {
  const auto found = std::find(begin(), end(), item);
  if (found == end()) return false;
  items_.erase(found);
  return true;
}

int Bag::Count(Item item) const { return static_cast<int>(std::count(begin(), end(), item)); }

bool Bag::Holds(const Recipe& recipe) const {
  return std::all_of(recipe.begin(), recipe.end(), [&](Item item) {
    return Count(item) >= std::count(recipe.begin(), recipe.end(), item);
  });
}

std::vector<Item> Bag::Distinct() const {
  std::vector<Item> distinct = items_;
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  return distinct;
}

bool Bag::valid() const {
  return std::is_sorted(begin(), end()) && (items_.empty() || items_.back().valid());
}

ByColour CountColours(std::span<const Bag> bags) {
  ByColour counts{};
  for (const Bag& bag : bags) {
    for (const Item item : bag) {
      if (item->blend == Blend::kNone) continue;
      for (const Colour colour : ColoursOf(item->blend)) counts[colour] += item->tier;
    }
  }
  return counts;
}

Blend ClassOf(const ByColour& counts, int class_percent) {
  std::array ranked = kColours;
  std::ranges::sort(ranked, {}, [&](Colour colour) { return std::pair(-counts[colour], colour); });
  const int64_t most = counts[ranked[0]];
  const int64_t next = counts[ranked[1]];
  if (most == 0) return Blend::kNone;
  return BlendOf(ranked[0], ranked[next * 100 >= most * class_percent ? 1 : 0]);
}

}  // namespace scoresheet::constructs
