#include "engine/games/runes/bot.h"

#include <algorithm>
#include <array>
#include <optional>

#include "engine/games/runes/rune.h"
#include "engine/games/runes/tuning.h"

namespace scoresheet::runes {
namespace {

// What a typical player thinks of each rune, in the order of kRunes.
constexpr std::array<int64_t, kRunes.size()> kTypicalWorth = {40, 70, 50, 60, 40, 40, 50};
constexpr int64_t kTaste = 30;         // How far one bot's opinion may stray from that.
constexpr int64_t kWorthATrade = 15;   // The gain for which it gives up a worn rune.
constexpr int32_t kEnoughShields = 6;  // The hardest hit in the default dungeon.

// The first legal action that is `wanted`.
std::optional<size_t> FindAction(std::span<const MessagePtr> legal, const auto& wanted) {
  for (size_t i = 0; i < legal.size(); ++i) {
    if (wanted(As<v1::Action>(*legal[i]))) return i;
  }
  return std::nullopt;
}

class Delver : public Bot {
 public:
  Delver(const v1::Profile& profile, Random& random) : dungeon_(profile.dungeon()) {
    for (int64_t& worth : worth_) worth += random.Between("taste", -kTaste, kTaste);
  }

  size_t Choose(const Message& view, std::span<const MessagePtr> legal,
                Random& /*random*/) override {
    const auto& state = As<v1::State>(view);
    return (state.has_shop() ? Spend(state, legal) : Explore(state, legal)).value_or(0);
  }

 private:
  std::optional<size_t> Explore(const v1::State& state, std::span<const MessagePtr> legal) const {
    const FloorPlan plan = PlanFloor(dungeon_, state.floor());
    const v1::Tile safest = SafestTile(state, 1000 * plan.monsters / (plan.rows * plan.columns));
    // A tile's reveal is listed before its flag, so this lifts a flag only if one is in the way.
    return FindAction(legal, [&](const v1::Action& action) {
      const v1::Tile& place = action.has_reveal() ? action.reveal() : action.flag();
      return !action.has_unequip() && place.row() == safest.row() && place.col() == safest.col();
    });
  }

  // Lives first, then a rune, then shields. With gold to spare it looks once for a better rune.
  std::optional<size_t> Spend(const v1::State& state, std::span<const MessagePtr> legal) const {
    const v1::Shop& shop = state.shop();
    auto choice = FindAction(legal, [](const auto& action) { return action.buy().has_potion(); });
    if (!choice && !shop.rune_bought()) choice = Upgrade(state, legal);
    if (!choice && state.shields() < kEnoughShields) {
      choice = FindAction(legal, [](const auto& action) { return action.buy().has_shield(); });
    }
    if (!choice && !shop.rune_bought() && shop.rerolls() == 0 &&
        state.gold() / 3 >= shop.reroll_price()) {
      choice = FindAction(legal, [](const auto& action) { return action.has_reroll(); });
    }
    if (choice) return choice;
    return FindAction(legal, [](const auto& action) { return action.has_next_floor(); });
  }

  std::optional<size_t> Upgrade(const v1::State& state, std::span<const MessagePtr> legal) const {
    const auto less = [&](const std::string& a, const std::string& b) {
      return Worth(a, state) < Worth(b, state);
    };
    std::optional<std::string> best;
    for (const v1::Shop::Offer& offer : state.shop().offers()) {
      if (offer.price() > state.gold() || Worth(offer.rune(), state) == 0) continue;
      if (!best || less(*best, offer.rune())) best = offer.rune();
    }
    if (!best) return std::nullopt;
    if (state.runes_size() < state.slots()) {
      return FindAction(legal, [&](const auto& action) { return action.buy().rune() == *best; });
    }

    const std::string& worst = *std::min_element(state.runes().begin(), state.runes().end(), less);
    if (Worth(*best, state) < Worth(worst, state) + kWorthATrade) return std::nullopt;
    return FindAction(legal, [&](const v1::Action& action) {
      // Discarding first saves the surcharge, if that frees a slot.
      if (state.runes_size() == state.slots()) return action.unequip().rune() == worst;
      return action.buy().rune() == *best && state.runes(action.buy().slot()) == worst;
    });
  }

  int64_t Worth(std::string_view id, const v1::State& state) const {
    const absl::StatusOr<Rune> rune = FindRune(id);
    if (!rune.ok() || (*rune == Rune::kSecondChance && state.second_chance_used())) return 0;
    return worth_[static_cast<size_t>(*rune)];
  }

  v1::Dungeon dungeon_;
  std::array<int64_t, kRunes.size()> worth_ = kTypicalWorth;
};

}  // namespace

std::unique_ptr<Bot> NewDelver(const v1::Profile& profile, Random& random) {
  return std::make_unique<Delver>(profile, random);
}

}  // namespace scoresheet::runes
