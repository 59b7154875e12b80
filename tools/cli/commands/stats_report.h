// The forms in which `stats` gives its answer.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "scoresheet/v1/telemetry_service.pb.h"
#include "tools/terminal/records.h"

namespace scoresheet::cli {

// "8 matches still open, and 1 that ended with no action".
std::string LeftOutText(uint64_t open, uint64_t unplayed);

// `answer` is some sources, with their groups. With `stages`, offers are also shown stage by stage.
void PrintStatsTables(const v1::QueryStatsResponse& answer, bool stages);
void PrintStatsJson(const v1::QueryStatsResponse& answer);
// The first part of an answer makes `writer`.
void ExportStats(const v1::QueryStatsResponse& answer, std::string_view format,
                 std::optional<RecordWriter>& writer);

}  // namespace scoresheet::cli
