#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/games/constructs/fighter.h"

namespace scoresheet::constructs {

// One duel: secret choices, the order in which they resolve, and who wins. What a seat may choose
// never depends on what the other has chosen.
class Duel {
 public:
  static Duel Begin(const std::array<Team, kTeams>& teams, const Profile& profile,
                    Context& context);

  absl::Status Choose(Seat seat, const v1::Cast& cast);
  std::vector<MessagePtr> Choices(Seat seat) const;

  // Whether `seat` has a construct that can act and has no order.
  bool WaitsFor(Seat seat) const;

  // Plays every turn that waits for no choice. Returns the winner if that ends the duel.
  std::optional<Seat> Advance(const Profile& profile, Context& context);

  const Fighters& fighters() const { return fighters_; }
  int32_t turn() const { return turn_; }
  bool valid() const;

  static void Fields(auto& self, auto& visit) { visit(self.fighters_, self.turn_); }

 private:
  struct Move {
    uint32_t caster;
    int64_t speed;
  };

  std::vector<Order> OpenOrders(uint32_t construct) const;
  std::vector<Move> FastestFirst(const Profile& profile, Context& context) const;
  bool Standing(Seat seat) const;
  bool Decided() const { return !Standing(0) || !Standing(1); }
  Seat Judge(Context& context) const;

  Fighters fighters_;
  int32_t turn_ = 1;
};

v1::Cast ToCast(uint32_t construct, const Order& order);

}  // namespace scoresheet::constructs
