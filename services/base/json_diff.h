// Which fields differ between two JSON documents, such as two states of a match.

#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/core/message.h"
#include "scoresheet/v1/match.pb.h"

namespace scoresheet {

// A side is null if it lacks the field.
using DifferenceVisitor = absl::FunctionRef<void(
    const std::string& path, const nlohmann::json* before, const nlohmann::json* after)>;

// Visits the deepest fields that differ, in order of key or index. A value that only one side has
// is given whole. A path quotes a key, as in `hands["a.b"]`, unless it has only letters, digits and
// characters of `unquoted`.
void ForEachDifference(const nlohmann::json& before, const nlohmann::json& after,
                       std::string_view unquoted, DifferenceVisitor visit);

std::vector<v1::FieldChange> DiffJson(const nlohmann::json& before, const nlohmann::json& after);

// The same for two of a game's messages, in their JSON form.
std::vector<v1::FieldChange> DiffMessages(const Message& before, const Message& after);

// "party[0].shield: 150 -> 300". A long value is cut short.
std::string ChangeText(const v1::FieldChange& change);

}  // namespace scoresheet
