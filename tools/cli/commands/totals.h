// Figures that their fields may not hold, being too large or not whole.

#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

namespace scoresheet::cli {

// The true value, in decimal, of the field `name` of `message`, which holds `held`.
std::string ExactTotal(const auto& message, const std::string& name, int64_t held) {
  const auto exact = message.exact_totals().find(name);
  return exact == message.exact_totals().end() ? std::to_string(held) : exact->second;
}

// The true value, in decimal, of an effect or a fact.
std::string ExactValue(const auto& message) {
  return message.has_fractional_value() ? fmt::format("{}", message.fractional_value())
                                        : std::to_string(message.value());
}

}  // namespace scoresheet::cli
