// The three kinds of line in a match file, read from JSON. Payloads are passed on unread, as
// compact JSON with sorted keys: a missing id comes from these bytes, so layout must not change
// them.

#pragma once

#include <nlohmann/json_fwd.hpp>

#include "absl/status/statusor.h"
#include "scoresheet/v1/event.pb.h"
#include "scoresheet/v1/log_service.pb.h"

namespace scoresheet::formats {

// Whether a JSON object is meant as an opening line, even one that lacks `game`.
bool OpensMatch(const nlohmann::json& line);

// The match without its events.
absl::StatusOr<v1::ImportedMatch> ReadOpeningLine(nlohmann::json line);

// The sender stays unset unless the line names one.
absl::StatusOr<v1::NewEvent> ReadEventLine(nlohmann::json line);

// A line with `report`. Unless it names a turn, it is of the state after the events before it.
absl::StatusOr<v1::ViewReport> ReadReportLine(nlohmann::json line, uint32_t events_before);

}  // namespace scoresheet::formats
