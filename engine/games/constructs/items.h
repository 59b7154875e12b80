// Everything that can lie in a stash, and what combines into what.

#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/games/constructs/skills.h"

namespace scoresheet::constructs {

enum class ItemKind : uint8_t { kColour, kSkill, kSpec, kHybrid };

// What a spec raises.
enum class Boost : uint8_t { kDamage, kSpeed, kLife };
inline constexpr std::array kBoosts = {Boost::kDamage, Boost::kSpeed, Boost::kLife};

std::string_view NameOf(Boost boost);

inline constexpr int kTopTier = 3;

struct ItemFacts {
  ItemKind kind = ItemKind::kColour;
  Colour colour = kPlain;        // Of a colour.
  size_t skill_number = 0;       // Of a skill or a hybrid.
  Boost boost = Boost::kDamage;  // Of a spec or a hybrid.
  Blend blend = Blend::kNone;
  int tier = 1;
  std::string id;
  std::string name;

  bool castable() const { return kind == ItemKind::kSkill || kind == ItemKind::kHybrid; }
  const Skill& skill() const { return SkillAt(skill_number); }
};

// A place in the catalogue, whose order is colours, skills, specs, hybrids.
class Item {
 public:
  Item() = default;

  static Item OfColour(Colour colour);
  static Item OfSkill(size_t skill_number, int tier = 1);
  static Item OfSpec(Boost boost, Blend blend = Blend::kNone, int tier = 1);
  static Item OfHybrid(size_t skill_number, Boost boost, int tier = 1);
  static std::optional<Item> Find(std::string_view id);
  static std::vector<Item> All();

  const ItemFacts* operator->() const;
  Item AtTier(int tier) const;  // Not for a colour.
  bool valid() const;           // False only for one read from damaged bytes.

  auto operator<=>(const Item&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
  static void Fields(auto& self, auto& visit) { visit(self.index_); }

 private:
  explicit Item(size_t index) : index_(static_cast<uint16_t>(index)) {}
  static Item InFamily(size_t family, int tier);

  uint16_t index_ = 0;
};

using Recipe = std::array<Item, 3>;

// What three items make, in any order.
std::optional<Item> Product(Recipe recipe);

// The usual way to make `item`, in the catalogue's order. What the shop sells has none.
std::optional<Recipe> RecipeOf(Item item);

// Items in the catalogue's order, with repeats.
class Bag {
 public:
  void Add(Item item);
  bool Take(Item item);  // False if there is none.
  int Count(Item item) const;
  bool Holds(const Recipe& recipe) const;
  std::vector<Item> Distinct() const;
  bool valid() const;

  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

  static void Fields(auto& self, auto& visit) { visit(self.items_); }

 private:
  std::vector<Item> items_;
};

// Each of an item's two colours counts once for each of its tiers.
ByColour CountColours(std::span<const Bag> bags);

// The most worn colour, paired with the next if that reaches `class_percent` of it. Ties go to red,
// then green.
Blend ClassOf(const ByColour& counts, int class_percent);

}  // namespace scoresheet::constructs
