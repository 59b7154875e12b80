// JSON has no integer keys, and Lua has no null and one kind of table.
//
// In a stored state, the key 3 is written "#3", and a string that starts with # gets another. So
// each key comes back as it was, and no text of a player's can pass for an integer. Input is never
// read in that way. In all that people and clients see, the key 3 is "3".

#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"

namespace scoresheet::script {

inline constexpr char kKeyMark = '#';

// The integer that is written as exactly this text.
std::optional<int64_t> ParseIndex(std::string_view text);

// An integer key's name: its digits, in brackets for as long as a string key has `taken` that.
std::string PlainName(int64_t index, absl::FunctionRef<bool(const std::string&)> taken);

// A stored state, without its marks.
std::string WithPlainNames(std::string_view state);

// Whether a Lua table could be written as either: {} and [], or a null and nothing.
bool SameInLua(const nlohmann::json& a, const nlohmann::json& b);

}  // namespace scoresheet::script
