// What a failure means for the exit status.

#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "tools/cli/command_line.h"

namespace scoresheet::cli {

// Whether the service looked at the input and refused it, or found damage. Any other failure means
// that the command could not run.
bool IsFinding(const absl::Status& failure);

// A failure that is no finding.
absl::Status CouldNotRun(std::string_view message);

// The same, for a file operation that has just set errno: "cannot read rules.json: ...".
absl::Status CouldNot(std::string_view verb, std::string_view path);

// Flushes standard output, and fails if any of it was lost, as on a full disk.
absl::Status CheckOutput();

// Prints the failure on standard error.
Exit Report(const absl::Status& failure);

}  // namespace scoresheet::cli
