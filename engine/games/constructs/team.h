// One seat's constructs and belongings, and the workshop's rules.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/core/ruleset.h"
#include "engine/games/constructs/items.h"
#include "engine/games/constructs/tuning.h"
#include "scoresheet/constructs/v1/constructs.pb.h"

namespace scoresheet::constructs {

inline constexpr uint32_t kTeams = 2;
inline constexpr uint32_t kTeamSize = 3;
inline constexpr uint32_t kConstructs = kTeams * kTeamSize;

// Constructs are numbered across both teams.
constexpr Seat SeatOf(uint32_t construct) { return construct / kTeamSize; }
constexpr std::array<uint32_t, kTeamSize> ConstructsOf(Seat seat) {
  return {seat * kTeamSize, seat * kTeamSize + 1, seat * kTeamSize + 2};
}
constexpr Seat Opponent(Seat seat) { return 1 - seat; }

struct Stats {
  int32_t life = 0;
  int32_t speed = 0;
  ByColour power{};

  static void Fields(auto& self, auto& visit) { visit(self.life, self.speed, self.power); }
};

// What each of a team's constructs wears.
using Outfits = std::array<Bag, kTeamSize>;

struct Team {
  std::array<Stats, kTeamSize> stats;
  Outfits worn;
  Outfits shown;  // What it wore in the last duel, which is all that its opponent knows.
  Bag stash;
  Bag shop;
  int32_t coins = 0;
  int32_t wins = 0;
  bool ready = false;

  bool valid() const;

  static void Fields(auto& self, auto& visit) {
    visit(self.stats, self.worn, self.shown, self.stash, self.shop, self.coins, self.wins,
          self.ready);
  }
};

// The item with a player's `id`, or a refusal that names it.
absl::StatusOr<Item> ReadItem(std::string_view id);
absl::StatusOr<Recipe> ReadRecipe(const v1::Combine& combine);
absl::Status CheckOwner(Seat seat, uint32_t construct);

// Why `item` cannot join `outfit`, to follow its wearer's name; empty if it can.
std::string_view Misfit(const Profile& profile, const Bag& outfit, Item item);

// One team's time in the workshop. It reads nothing of the other team, and only its own seat hears
// of what it does.
class Workshop {
 public:
  Workshop(Team& team, Seat seat, int32_t round, const Profile& profile, Context& context)
      : team_(team), seat_(seat), round_(round), profile_(profile), context_(context) {}

  // Draws a new team's stats and stash, wherever `setup` is silent.
  absl::Status Found(const v1::TeamSetup& setup);

  // Pays the round's income and stocks the shop.
  void Open();

  absl::Status Apply(const v1::Action& action);

 private:
  absl::Status Build(uint32_t place, const v1::ConstructSetup& setup);
  Bag DrawGoods(std::string_view purpose, const v1::Goods& goods, int32_t sure_attacks);
  absl::Status Buy(const v1::Buy& buy);
  absl::Status Combine(const v1::Combine& combine);
  absl::Status Equip(const v1::Fitting& fitting);
  absl::Status Unequip(const v1::Fitting& fitting);
  void Note(std::string_view kind, Item item);

  Team& team_;
  Seat seat_;
  int32_t round_;
  const Profile& profile_;
  Context& context_;
};

// Every action that `Workshop::Apply` accepts. Equal items are listed once.
std::vector<MessagePtr> WorkshopActions(const Team& team, Seat seat, const Profile& profile);

}  // namespace scoresheet::constructs
