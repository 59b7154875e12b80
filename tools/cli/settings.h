// Options that come from the environment or from a file, in place of the command line.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace scoresheet::cli {

struct Setting {
  std::string option;               // Such as "--token-keys".
  std::vector<std::string> values;  // As they would follow it.
  std::string place;                // Such as "serve.toml:3" or "SCORESHEET_TOKEN_KEYS".
};

// Refuses a SCORESHEET_ variable that is empty, or that sets none of `options`. Otherwise a typo in
// SCORESHEET_TOKEN_KEYS would start a server that trusts everyone.
absl::Status CheckEnvironment(const std::vector<std::string>& options);

// If the option takes `many` values, commas separate them.
std::optional<Setting> SettingInEnvironment(const std::string& option, bool many);

// Reads TOML, in the order of its lines. A list gives several values, and a table NAME=VALUE pairs.
absl::StatusOr<std::vector<Setting>> SettingsInFile(const std::string& path);

}  // namespace scoresheet::cli
