// What a bot wishes for, and how it shops and crafts to get there.

#include <algorithm>

#include "engine/games/constructs/bot.h"

namespace scoresheet::constructs {
namespace {

// Three T1 items make a T2, so T3 is out of a match's budget for any but a base skill.
std::vector<Item> SkillLadder(size_t skill, Random& random) {
  const Item first = Item::OfSkill(skill);
  if (first->blend == Blend::kNone) return {first, first.AtTier(2), first.AtTier(3)};
  const uint32_t upgrade = random.Below("wish", kBoosts.size() + 1);
  return {first,
          upgrade < kBoosts.size() ? Item::OfHybrid(skill, kBoosts[upgrade]) : first.AtTier(2)};
}

// A class of two colours also uses the skills of each alone, half as often as its own.
Blend DrawBlend(Blend favourite, Random& random) {
  const std::array colours = ColoursOf(favourite);
  return BlendOf(colours[random.Below("wish", 2)], colours[random.Below("wish", 2)]);
}

// A skill that deals damage every turn. Green has none, and falls back on Attack.
size_t DrawMainAttack(Blend favourite, Random& random) {
  const size_t skill = SkillNumber(kAttack, DrawBlend(favourite, random));
  if (SkillAt(skill).steps.front().verb == Step::kDamage) return skill;
  if (Contains(favourite, kRed)) return SkillNumber(kAttack, Blend::kRR);
  return Contains(favourite, kBlue) ? SkillNumber(kAttack, Blend::kBB) : kAttack;
}

// A workshop as it would be after some steps. Copy it to try more.
class Draft {
 public:
  Draft(const v1::TeamState& team, const Profile& profile)
      : profile_(&profile), coins_(team.bench().coins()) {
    const auto fill = [](Bag& bag, const std::string& id, int count) {
      for (int i = 0; i < count; ++i) bag.Add(Item::Find(id).value_or(Item()));
    };
    for (const v1::Pile& pile : team.bench().stash()) fill(stash_, pile.item(), pile.count());
    for (const v1::Pile& pile : team.bench().shop()) fill(shop_, pile.item(), pile.count());
    for (const v1::ConstructState& construct : team.constructs()) {
      Bag& outfit = worn_[construct.number() % kTeamSize];
      for (const v1::SkillState& skill : construct.skills()) fill(outfit, skill.item(), 1);
      for (const std::string& spec : construct.specs()) fill(outfit, spec, 1);
    }
  }

  const Bag& outfit(uint32_t construct) const { return worn_[construct % kTeamSize]; }
  const Bag& stash() const { return stash_; }

  void Unequip(uint32_t construct, Item item) {
    worn_[construct % kTeamSize].Take(item);
    stash_.Add(item);
    moves_.push_back({v1::Action::kUnequip, item, construct});
  }

  // After a failure the draft is of no further use.
  bool ObtainAndEquip(uint32_t construct, Item item) {
    if (!Misfit(*profile_, outfit(construct), item).empty() || !Obtain(item)) return false;
    worn_[construct % kTeamSize].Add(item);
    moves_.push_back({v1::Action::kEquip, item, construct});
    return true;
  }

  std::deque<v1::Action> Actions() const {
    std::deque<v1::Action> actions;
    for (const auto& [kind, item, construct] : moves_) {
      v1::Action& action = actions.emplace_back();
      if (kind == v1::Action::kBuy) {
        action.mutable_buy()->set_item(item->id);
      } else if (kind == v1::Action::kCombine) {
        const Recipe recipe = *RecipeOf(item);
        for (const Item part : recipe) action.mutable_combine()->add_items(part->id);
      } else {
        auto* fitting =
            kind == v1::Action::kEquip ? action.mutable_equip() : action.mutable_unequip();
        fitting->set_construct(construct);
        fitting->set_item(item->id);
      }
    }
    return actions;
  }

 private:
  struct Move {
    v1::Action::KindCase kind;
    Item item;
    uint32_t construct = 0;
  };

  // Sets one `item` aside: from the stash, or else from the shop, or else made from its parts.
  bool Obtain(Item item) {
    if (stash_.Take(item)) return true;
    if (const std::optional<Recipe> recipe = RecipeOf(item)) {
      for (const Item part : *recipe) {
        if (!Obtain(part)) return false;
      }
      moves_.push_back({v1::Action::kCombine, item});
      return true;
    }
    coins_ -= PriceOf(*profile_, item);
    moves_.push_back({v1::Action::kBuy, item});
    return coins_ >= 0 && shop_.Take(item);
  }

  const Profile* profile_;
  int32_t coins_;
  Bag stash_;
  Bag shop_;
  Outfits worn_;
  std::vector<Move> moves_;
};

bool OnLadder(const Wish& wish, Item item) {
  return std::find(wish.ladder.begin(), wish.ladder.end(), item) != wish.ladder.end();
}

// What the construct wears in the slot that `wish` is for: its present rung, or else a stopgap that
// no wish names, if that stands in the way.
std::optional<Item> Occupant(const Draft& draft, const Wish& wish, const std::vector<Wish>& wishes,
                             const Profile& profile) {
  const Bag& outfit = draft.outfit(wish.construct);
  for (const Item item : outfit) {
    if (OnLadder(wish, item)) return item;
  }
  if (Misfit(profile, outfit, wish.ladder.front()).empty()) return std::nullopt;
  for (const Item item : outfit) {
    const bool wished = std::any_of(wishes.begin(), wishes.end(), [&](const Wish& other) {
      return other.construct == wish.construct && OnLadder(other, item);
    });
    if (!wished && item->castable() == wish.ladder.front()->castable()) return item;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Wish> DrawWishes(Seat seat, Blend favourite, const Profile& profile, Random& random) {
  std::vector<Wish> wishes;
  const auto wish_for = [&](uint32_t construct, std::vector<Item> ladder) {
    const bool repeated = std::any_of(wishes.begin(), wishes.end(), [&](const Wish& wish) {
      return wish.construct == construct && wish.ladder.front() == ladder.front();
    });
    if (!repeated) wishes.push_back({construct, std::move(ladder)});
    return !repeated;
  };
  // Each loop ends: a class has five skills or more, and there are three boosts.
  const int skills = std::min<int>(profile.skill_slots(), kBaseSkills);
  const int specs = std::min<int>(profile.spec_slots(), kBoosts.size());
  for (const uint32_t construct : ConstructsOf(seat)) {
    wish_for(construct, SkillLadder(DrawMainAttack(favourite, random), random));
  }
  for (int slot = 0; slot < std::max(skills - 1, specs); ++slot) {
    for (const uint32_t construct : ConstructsOf(seat)) {
      for (bool done = slot >= skills - 1; !done;) {
        const size_t base = random.Below("wish", kBaseSkills);
        const size_t skill = SkillNumber(base, DrawBlend(favourite, random));
        done = wish_for(construct, SkillLadder(skill, random));
      }
      for (bool done = slot >= specs; !done;) {
        const Item spec = Item::OfSpec(kBoosts[random.Below("wish", kBoosts.size())], favourite);
        done = wish_for(construct, {spec, spec.AtTier(2)});
      }
    }
  }
  return wishes;
}

std::deque<v1::Action> PlanWorkshop(const v1::TeamState& team, const std::vector<Wish>& wishes,
                                    const Profile& profile) {
  Draft draft(team, profile);
  const auto try_on = [&draft](uint32_t construct, Item item, std::optional<Item> replaced) {
    Draft trial = draft;
    if (replaced) trial.Unequip(construct, *replaced);
    const bool worn = trial.ObtainAndEquip(construct, item);
    if (worn) draft = std::move(trial);
    return worn;
  };

  // Every wish gets its first rung before any climbs higher, but the main attacks are a rung ahead.
  for (size_t pass = 0; pass <= kTopTier; ++pass) {
    for (size_t i = 0; i < wishes.size(); ++i) {
      const Wish& wish = wishes[i];
      const size_t rung = i < kTeamSize ? pass : pass - 1;
      if (rung >= wish.ladder.size()) continue;
      const std::optional<Item> occupant = Occupant(draft, wish, wishes, profile);
      if (occupant && OnLadder(wish, *occupant) && *occupant >= wish.ladder[rung]) continue;
      if (!try_on(wish.construct, wish.ladder[rung], occupant) && i < kTeamSize && pass == 0) {
        try_on(wish.construct, Item::OfSkill(kAttack), std::nullopt);
      }
    }
  }

  // Free slots take whatever is left over.
  for (const v1::ConstructState& construct : team.constructs()) {
    for (const Item item : draft.stash().Distinct()) try_on(construct.number(), item, std::nullopt);
  }
  return draft.Actions();
}

}  // namespace scoresheet::constructs
