// Which fields differ between two JSON documents, such as two states of a match.

#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "engine/core/message.h"
#include "scoresheet/v1/match.pb.h"

namespace scoresheet {

// The deepest fields that differ, by name and then by place in a list. Lists are compared place by
// place. A value that only one side has is given whole.
std::vector<v1::FieldChange> DiffJson(const nlohmann::json& before, const nlohmann::json& after);

// The same for two of a game's messages, in their JSON form.
std::vector<v1::FieldChange> DiffMessages(const Message& before, const Message& after);

// "party[0].shield: 150 -> 300". A long value is cut short.
std::string ChangeText(const v1::FieldChange& change);

}  // namespace scoresheet
