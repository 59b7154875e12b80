// Finds things in a request or a reply of any type, so that a new call is covered without new code.

#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/message.h"

namespace scoresheet {

// The strings at a path of field names, such as "appends.match": one for each element of each list
// on the way. None if there is no such path.
std::vector<std::string> StringsAt(const Message& message, std::string_view path);

// Visits `message`, and every message that is set within it.
void ForEachMessage(Message& message, const std::function<void(Message&)>& visit);

using MatchIds = std::set<std::string>;

// Adds the ids in every field named `match` or `matches`, at any depth.
void CollectMatchIds(Message& message, MatchIds& ids);

}  // namespace scoresheet
