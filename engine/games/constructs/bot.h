// Bots that build towards one class. They know only their seat's view.

#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "engine/games/constructs/team.h"

namespace scoresheet::constructs {

std::unique_ptr<Bot> NewClassBot(Seat seat, Blend favourite, const Profile& profile,
                                 Random& random);

// What a bot wants in one slot of one construct: each item an upgrade of the one before.
struct Wish {
  uint32_t construct = 0;
  std::vector<Item> ladder;
};

// A team of one class, with the most urgent wishes first.
std::vector<Wish> DrawWishes(Seat seat, Blend favourite, const Profile& profile, Random& random);

// The actions that bring a team as near to its wishes as this workshop allows, before `ready`.
std::deque<v1::Action> PlanWorkshop(const v1::TeamState& team, const std::vector<Wish>& wishes,
                                    const Profile& profile);

// A guess at what a legal cast is worth, in points of life.
int64_t WorthOfCast(const v1::State& state, const v1::Cast& cast, const Profile& profile);

}  // namespace scoresheet::constructs
