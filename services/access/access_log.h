// The access log: who read which matches. It is append-only.

#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "scoresheet/v1/audit_service.pb.h"
#include "services/access/fields.h"
#include "services/base/caller.h"
#include "services/store/store.h"

namespace scoresheet {

struct AccessLogEntry {
  int64_t at_ms;
  std::string_view method;
  MatchIds matches;
  bool failed;
};

// Blocks until the entry is on disk.
absl::Status AppendToAccessLog(Store& store, const Caller& caller, const AccessLogEntry& entry);

absl::StatusOr<v1::ListAccessLogResponse> ListAccessLog(const Store& store,
                                                        const v1::ListAccessLogRequest& request);

}  // namespace scoresheet
