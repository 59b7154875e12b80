#pragma once

#include "engine/core/status.h"

namespace scoresheet {

// Whether the failure is one match's own, so that a retry would not help. A call that walks many
// matches reports that one, and goes on.
inline bool IsUnreadable(const absl::Status& status) {
  if (status.ok()) return false;
  const v1::Reason reason = ReasonOf(status);
  return reason == v1::REASON_DAMAGED || reason == v1::REASON_UNKNOWN_GAME ||
         reason == v1::REASON_SCRIPT_FAULT;
}

}  // namespace scoresheet
