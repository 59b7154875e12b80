// The game in words. Nothing here affects play.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/games/constructs/team.h"

namespace scoresheet::constructs {

std::vector<scoresheet::v1::CatalogueEntry> ListCatalogue(const Profile& profile);
std::string DescribeAction(const v1::Action& action, const Profile& profile);
std::string DescribeEffect(const Effect& effect);
std::string DrawState(const v1::State& state);

// What a status does to its holder, to follow the holder's name: "has +40% speed". `amount` holds
// its sign and unit.
std::string StatusPhrase(std::string_view status, std::string_view colour, std::string_view amount);

// "1 turn", "2 turns".
std::string Counted(int64_t count, std::string_view noun);

// An item's name for people. Other ids are returned as they are.
std::string_view ItemName(std::string_view id);

// "Non-Violence" for `non_violence`.
std::string ClassTitle(std::string_view class_name);

}  // namespace scoresheet::constructs
