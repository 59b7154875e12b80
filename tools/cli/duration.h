#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace scoresheet::cli {

// Reads "90s", "15m", "12h" or "30d", which is never zero. An error names `option`.
absl::StatusOr<absl::Duration> ParseDurationOption(std::string_view option, std::string_view text);

}  // namespace scoresheet::cli
