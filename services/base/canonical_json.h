// The one text of a JSON value, which clients in any language hash to the same bytes.

#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace scoresheet {

// RFC 8785, except that an integer of up to 64 bits keeps all its digits: rounded to a double, two
// different states could have one hash.
std::string CanonicalJson(const nlohmann::json& json);

// The SHA-256 of that text, in hex.
std::string ViewHash(std::string_view canonical_json);

}  // namespace scoresheet
