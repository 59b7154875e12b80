#pragma once

#include <string_view>

#include "engine/core/status.h"
#include "services/store/store.h"

namespace scoresheet {

// The row that a script has while it is retired. It names the source alone, so that the same source
// cannot come back under another sandbox's suffix.
inline Row RetiredRow(std::string_view version) {
  return {Table::kScripts, fmt::format("retired/{}", version.substr(0, version.find('-'))), ""};
}

inline absl::StatusOr<bool> IsRetired(const Store& store, std::string_view version) {
  const Row row = RetiredRow(version);
  ASSIGN_OR_RETURN(const auto value, store.Get(row.table, row.key));
  return value.has_value();
}

inline absl::Status CheckNotRetired(const Store& store, std::string_view game,
                                    std::string_view version) {
  ASSIGN_OR_RETURN(const bool retired, IsRetired(store, version));
  if (!retired) return absl::OkStatus();
  return Refuse(v1::REASON_NOT_ALLOWED, "version {} of {} is retired, and takes no new matches",
                version, game);
}

}  // namespace scoresheet
