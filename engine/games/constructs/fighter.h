// A construct in a duel.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/games/constructs/team.h"

namespace scoresheet::constructs {

struct Status {
  StatusKind kind = StatusKind::kStun;
  Colour colour = kPlain;
  Item source;
  uint32_t owner = 0;  // The construct that left it, which a drain feeds.
  bool debuff = false;
  bool rider = false;  // Whether a hybrid's rule left it, and not the skill's own row.
  int32_t amount = 0;
  int32_t turns = 0;  // With the present one.

  static void Fields(auto& self, auto& visit) {
    visit(self.kind, self.colour, self.source, self.owner, self.debuff, self.rider, self.amount,
          self.turns);
  }
};

struct WornSkill {
  Item item;
  int32_t ready_turn = 0;

  static void Fields(auto& self, auto& visit) { visit(self.item, self.ready_turn); }
};

// A secret choice. A skill that takes no target has its caster's number.
struct Order {
  Item skill;
  uint32_t target = 0;

  static void Fields(auto& self, auto& visit) { visit(self.skill, self.target); }
};

struct Fighter {
  // At full life, with its specs' bonuses, which hold for the whole duel.
  static Fighter Dressed(const Stats& stats, const Bag& outfit, const ByColour& team_colours,
                         const Profile& profile);

  bool alive() const { return life > 0; }
  bool targetable() const { return alive() && !Has(StatusKind::kBanish); }
  bool Has(StatusKind kind) const;

  // The sum of its statuses of one kind. One that concerns a single colour counts only for that.
  int64_t Total(StatusKind kind, Colour colour = kPlain) const;

  // `amount` under its percentage statuses of one kind.
  int32_t Modified(int64_t amount, StatusKind kind, const Profile& profile,
                   Colour colour = kPlain) const;

  int32_t MaxLife() const { return PercentOf(stats.life, 100 + Total(StatusKind::kMaxLife)); }
  int32_t Power(Colour colour) const;

  // Why it cannot cast `skill` in this turn, to follow its name; empty if it can.
  std::string_view Hindrance(Item skill, int32_t turn) const;

  bool valid() const;

  static void Fields(auto& self, auto& visit) {
    visit(self.stats, self.damage_bonus, self.life, self.skills, self.statuses, self.order);
  }

  Stats stats;
  int32_t damage_bonus = 0;
  int32_t life = 0;
  std::vector<WornSkill> skills;
  std::vector<Status> statuses;
  std::optional<Order> order;
};

using Fighters = std::array<Fighter, kConstructs>;

}  // namespace scoresheet::constructs
