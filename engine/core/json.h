// Reads protobuf's JSON mapping as people write it. Protobuf's own reader cannot take an enum value
// without its prefix, or say where in a nested message the mistake is.

#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/message.h"

namespace scoresheet {

// Refuses bad syntax, a key given twice, nesting past the limit, and more than `max_values`.
absl::StatusOr<nlohmann::json> ParseJson(std::string_view text, size_t max_values = SIZE_MAX);

// Sets `message`'s fields from a JSON object. Names may be snake_case or camelCase. In a list, a
// message whose only field is a list may be written as that list. An error names the field by its
// path, which starts with `path`.
absl::Status ReadJson(const nlohmann::json& json, std::string_view path, Message& message);

// One line, with snake_case names and zero values printed.
std::string ToJson(const Message& message);

// One line, with zero values left out.
std::string ToShortJson(const Message& message);

}  // namespace scoresheet
