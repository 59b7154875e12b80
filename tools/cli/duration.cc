#include "tools/cli/duration.h"

#include <charconv>
#include <map>

#include "engine/core/status.h"
#include "tools/cli/failure.h"

namespace scoresheet::cli {

absl::StatusOr<absl::Duration> ParseDurationOption(std::string_view option, std::string_view text) {
  const std::map<std::string_view, absl::Duration> units = {{"s", absl::Seconds(1)},
                                                            {"m", absl::Minutes(1)},
                                                            {"h", absl::Hours(1)},
                                                            {"d", absl::Hours(24)}};
  uint32_t count = 0;
  const char* const digits_end = std::from_chars(text.begin(), text.end(), count).ptr;
  const auto unit = units.find({digits_end, text.end()});
  if (count > 0 && unit != units.end()) return count * unit->second;
  return CouldNotRun(
      fmt::format("{}: expected the like of 90s, 15m, 12h or 30d, found {}", option, Quote(text)));
}

}  // namespace scoresheet::cli
