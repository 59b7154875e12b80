#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "tools/cli/client_command.h"

namespace scoresheet::cli {

// Writes the tables `matches`, `seats`, `events` and `effects` into `folder`, as "csv" or "jsonl".
absl::StatusOr<Exit> ExportTables(Client& client, const MatchSelection& choice,
                                  const std::string& folder, const std::string& format);

}  // namespace scoresheet::cli
