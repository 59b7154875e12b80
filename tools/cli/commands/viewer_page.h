#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace scoresheet::cli {

// A studio's viewer, from its HTML file.
absl::StatusOr<std::string> ReadViewerPage(const std::string& path);

}  // namespace scoresheet::cli
