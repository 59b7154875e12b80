#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace scoresheet::script {

// How every fault about state outside the state ends.
inline constexpr std::string_view kOnlyStateIsKept = "but only `state` is kept between calls";

// The script is wrong. A player may read the message.
absl::Status Fault(std::string_view message);

// A script's text made fit for a message: cut short, and with control characters escaped.
std::string Printable(std::string_view text);

}  // namespace scoresheet::script
