#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "services/log/upload.h"
#include "services/store/store.h"

namespace scoresheet {

// ImportedId for a game from PGN. Files spell one game in many ways, so its id comes from its moves
// in standard SAN, and not from empty tags or why it ended. But a store that has it under the id of
// its own spelling, as 0.1.0 derived it, keeps that. It may block.
absl::StatusOr<std::string> PgnGameId(const Store& store, const Upload& upload,
                                      std::string_view id_key);

}  // namespace scoresheet
