// Totals that may be too large for their fields.

#pragma once

#include <cstdint>
#include <string>

namespace scoresheet::cli {

// The true value, in decimal, of the field `name` of `message`, which holds `held`.
std::string ExactTotal(const auto& message, const std::string& name, int64_t held) {
  const auto exact = message.exact_totals().find(name);
  return exact == message.exact_totals().end() ? std::to_string(held) : exact->second;
}

}  // namespace scoresheet::cli
