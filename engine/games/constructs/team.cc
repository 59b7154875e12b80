#include "engine/games/constructs/team.h"

#include <algorithm>

#include "engine/core/status.h"

namespace scoresheet::constructs {
namespace {

constexpr int kMaxSetupStash = 200;

// Every recipe in `stash`, each in the catalogue's order.
std::vector<Recipe> RecipesIn(const Bag& stash) {
  std::vector<Recipe> recipes;
  const auto consider = [&](const Recipe& recipe) {
    if (Product(recipe) && stash.Holds(recipe)) recipes.push_back(recipe);
  };
  const std::vector<Item> items = stash.Distinct();
  for (const Item item : items) {
    consider({item, item, item});
    if (item->blend == Blend::kNone) {
      for (const Blend blend : kBlends) {
        const auto [first, second] = ColoursOf(blend);
        consider({Item::OfColour(first), Item::OfColour(second), item});
      }
    } else if (item->kind == ItemKind::kSpec) {
      for (const Item skill : items) {
        if (skill->kind == ItemKind::kSkill) consider({skill, item, item});
      }
    }
  }
  return recipes;
}

}  // namespace

bool Team::valid() const {
  return std::ranges::all_of(worn, &Bag::valid) && std::ranges::all_of(shown, &Bag::valid) &&
         stash.valid() && shop.valid() && coins >= 0 && coins <= kMaxAmount && wins >= 0 &&
         wins <= kMaxAmount;
}

absl::StatusOr<Item> ReadItem(std::string_view id) {
  if (const std::optional<Item> item = Item::Find(id)) return *item;
  return Illegal("the catalogue has no item called {}", Quote(id));
}

absl::StatusOr<Recipe> ReadRecipe(const v1::Combine& combine) {
  if (combine.items_size() != 3) {
    return Illegal("a recipe has three items, not {}", combine.items_size());
  }
  Recipe recipe;
  for (int i = 0; i < combine.items_size(); ++i) {
    ASSIGN_OR_RETURN(recipe[i], ReadItem(combine.items(i)));
  }
  std::sort(recipe.begin(), recipe.end());
  return recipe;
}

absl::Status CheckOwner(Seat seat, uint32_t construct) {
  if (SeatOf(construct) == seat) return absl::OkStatus();
  return Illegal("construct {} is not yours: you have {} to {}", construct,
                 ConstructsOf(seat).front(), ConstructsOf(seat).back());
}

std::string_view Misfit(const Profile& profile, const Bag& outfit, Item item) {
  if (item->kind == ItemKind::kColour) return "cannot wear a bare colour";
  const auto alike = std::count_if(outfit.begin(), outfit.end(),
                                   [&](Item worn) { return worn->castable() == item->castable(); });
  if (!item->castable()) return alike < profile.spec_slots() ? "" : "has no free spec slot";
  if (outfit.Count(item) > 0) return "already wears that skill";
  return alike < profile.skill_slots() ? "" : "has no free skill slot";
}

absl::Status Workshop::Found(const v1::TeamSetup& setup) {
  const std::string path = fmt::format("setup.teams[{}]", seat_);
  if (setup.constructs_size() > int{kTeamSize}) {
    return Invalid("{}.constructs: a team has {}, not {}", path, kTeamSize,
                   setup.constructs_size());
  }
  for (int place = 0; place < int{kTeamSize}; ++place) {
    const absl::Status status =
        Build(place, place < setup.constructs_size() ? setup.constructs(place)
                                                     : v1::ConstructSetup::default_instance());
    if (!status.ok()) return Invalid("{}.constructs[{}].{}", path, place, MessageOf(status));
  }

  if (setup.stash().items_size() > kMaxSetupStash) {
    return Invalid("{}.stash: more than {} items", path, kMaxSetupStash);
  }
  for (const std::string& id : setup.stash().items()) {
    const absl::StatusOr<Item> item = ReadItem(id);
    if (!item.ok()) return Invalid("{}.stash: {}", path, MessageOf(item.status()));
    team_.stash.Add(*item);
  }
  if (!setup.has_stash()) {
    const v1::WorkshopTuning& tuning = profile_.workshop();
    team_.stash = DrawGoods("stash", tuning.first_stash(), tuning.first_attacks());
  }

  Bag owned = team_.stash;
  for (const Bag& outfit : team_.worn) {
    for (const Item item : outfit) owned.Add(item);
  }
  for (const Item item : owned.Distinct()) Note(effect_kind::kGained, item);
  return absl::OkStatus();
}

absl::Status Workshop::Build(uint32_t place, const v1::ConstructSetup& setup) {
  struct Stat {
    std::string_view name;
    const v1::Range& range;
    bool given;
    int32_t value;
    int32_t& field;
  };
  const v1::StatRanges& ranges = profile_.stats();
  Stats& stats = team_.stats[place];
  const std::string stream = fmt::format("stats.{}", seat_);
  for (const Stat& stat : {
           Stat{"life", ranges.life(), setup.has_life(), setup.life(), stats.life},
           Stat{"speed", ranges.speed(), setup.has_speed(), setup.speed(), stats.speed},
           Stat{"red", ranges.power(), setup.has_red(), setup.red(), stats.power[kRed]},
           Stat{"green", ranges.power(), setup.has_green(), setup.green(), stats.power[kGreen]},
           Stat{"blue", ranges.power(), setup.has_blue(), setup.blue(), stats.power[kBlue]},
       }) {
    // Drawn even if it is given, so that fixing one stat shifts no other.
    const int64_t drawn = context_.random().Between(stream, stat.range.low(), stat.range.high());
    stat.field = stat.given ? stat.value : static_cast<int32_t>(drawn);
    if (stat.field < 1 || stat.field > kMaxStat) {
      return Invalid("{}: {} is outside the range 1 to {}", stat.name, stat.field, kMaxStat);
    }
  }

  for (const std::string& id : setup.wears()) {
    const absl::StatusOr<Item> item = ReadItem(id);
    if (!item.ok()) return Within("wears", item.status());
    const std::string_view misfit = Misfit(profile_, team_.worn[place], *item);
    if (!misfit.empty()) return Invalid("wears: {}: the construct {}", id, misfit);
    team_.worn[place].Add(*item);
  }
  return absl::OkStatus();
}

Bag Workshop::DrawGoods(std::string_view purpose, const v1::Goods& goods, int32_t sure_attacks) {
  const std::string stream = fmt::format("{}.{}", purpose, seat_);
  const auto below = [&](size_t bound) { return context_.random().Below(stream, bound); };
  const auto base_skill = [&] {
    constexpr size_t kOthers = kBaseSkills - 1;
    const size_t draw = below(kOthers + profile_.workshop().attack_weight());
    return draw < kOthers ? draw + 1 : kAttack;
  };
  Bag bag;
  for (int32_t i = 0; i < goods.skills(); ++i) {
    bag.Add(Item::OfSkill(i < sure_attacks ? kAttack : base_skill()));
  }
  for (int32_t i = 0; i < goods.colours(); ++i) {
    bag.Add(Item::OfColour(kColours[below(kColours.size())]));
  }
  for (int32_t i = 0; i < goods.specs(); ++i) bag.Add(Item::OfSpec(kBoosts[below(kBoosts.size())]));
  return bag;
}

void Workshop::Open() {
  team_.ready = false;
  team_.coins += profile_.workshop().income();
  team_.shop = DrawGoods("shop", profile_.workshop().shop(), 0);
  for (const Item item : team_.shop.Distinct()) Note(effect_kind::kOffered, item);
}

absl::Status Workshop::Apply(const v1::Action& action) {
  if (team_.ready) return Illegal("you are ready, and the duel waits for your opponent");
  switch (action.kind_case()) {
    case v1::Action::kBuy:
      return Buy(action.buy());
    case v1::Action::kCombine:
      return Combine(action.combine());
    case v1::Action::kEquip:
      return Equip(action.equip());
    case v1::Action::kUnequip:
      return Unequip(action.unequip());
    case v1::Action::kReady:
      team_.ready = true;
      team_.shop = {};
      return absl::OkStatus();
    default:
      return Illegal("in the workshop you can buy, combine, equip, unequip or be ready");
  }
}

absl::Status Workshop::Buy(const v1::Buy& buy) {
  ASSIGN_OR_RETURN(const Item item, ReadItem(buy.item()));
  if (team_.shop.Count(item) == 0) return Illegal("your shop has no {}", item->id);
  const int32_t price = PriceOf(profile_, item);
  if (price > team_.coins) {
    return Illegal("{} costs {}, and you have {}", item->id, price, team_.coins);
  }
  team_.coins -= price;
  team_.shop.Take(item);
  team_.stash.Add(item);
  Note(effect_kind::kGained, item);
  return absl::OkStatus();
}

absl::Status Workshop::Combine(const v1::Combine& combine) {
  ASSIGN_OR_RETURN(const Recipe recipe, ReadRecipe(combine));
  const auto [a, b, c] = recipe;
  const std::optional<Item> product = Product(recipe);
  if (!product) return Illegal("{}, {} and {} make nothing", a->id, b->id, c->id);
  if (!team_.stash.Holds(recipe)) {
    return Illegal("your stash does not hold all of {}, {} and {}", a->id, b->id, c->id);
  }
  for (const Item item : recipe) {
    team_.stash.Take(item);
    Note(effect_kind::kLost, item);
  }
  team_.stash.Add(*product);
  Note(effect_kind::kGained, *product);
  return absl::OkStatus();
}

absl::Status Workshop::Equip(const v1::Fitting& fitting) {
  RETURN_IF_ERROR(CheckOwner(seat_, fitting.construct()));
  ASSIGN_OR_RETURN(const Item item, ReadItem(fitting.item()));
  Bag& outfit = team_.worn[fitting.construct() % kTeamSize];
  const std::string_view misfit = Misfit(profile_, outfit, item);
  if (!misfit.empty()) return Illegal("construct {} {}", fitting.construct(), misfit);
  if (!team_.stash.Take(item)) return Illegal("your stash has no {}", item->id);
  outfit.Add(item);
  return absl::OkStatus();
}

absl::Status Workshop::Unequip(const v1::Fitting& fitting) {
  RETURN_IF_ERROR(CheckOwner(seat_, fitting.construct()));
  ASSIGN_OR_RETURN(const Item item, ReadItem(fitting.item()));
  if (!team_.worn[fitting.construct() % kTeamSize].Take(item)) {
    return Illegal("construct {} does not wear {}", fitting.construct(), item->id);
  }
  team_.stash.Add(item);
  return absl::OkStatus();
}

void Workshop::Note(std::string_view kind, Item item) {
  context_.Emit([&] {
    int held = team_.stash.Count(item);
    for (const Bag& outfit : team_.worn) held += outfit.Count(item);
    return HoldingEffect(kind, item->id, seat_, round_, held, Audience::Only(seat_));
  });
}

std::vector<MessagePtr> WorkshopActions(const Team& team, Seat seat, const Profile& profile) {
  std::vector<MessagePtr> actions;
  if (team.ready) return actions;
  const auto add = [&actions] {
    return static_cast<v1::Action*>(actions.emplace_back(std::make_unique<v1::Action>()).get());
  };
  for (const Item item : team.shop.Distinct()) {
    if (PriceOf(profile, item) <= team.coins) add()->mutable_buy()->set_item(item->id);
  }
  for (const Recipe& recipe : RecipesIn(team.stash)) {
    v1::Combine& combine = *add()->mutable_combine();
    for (const Item item : recipe) combine.add_items(item->id);
  }
  const std::vector<Item> spare = team.stash.Distinct();
  for (const uint32_t construct : ConstructsOf(seat)) {
    const auto fit = [construct](v1::Fitting* fitting, Item item) {
      fitting->set_construct(construct);
      fitting->set_item(item->id);
    };
    const Bag& outfit = team.worn[construct % kTeamSize];
    for (const Item item : spare) {
      if (Misfit(profile, outfit, item).empty()) fit(add()->mutable_equip(), item);
    }
    for (const Item item : outfit.Distinct()) fit(add()->mutable_unequip(), item);
  }
  add()->mutable_ready();
  return actions;
}

}  // namespace scoresheet::constructs
