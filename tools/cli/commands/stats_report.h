// The forms in which `stats` gives its answer.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "scoresheet/v1/telemetry_service.pb.h"

namespace scoresheet::cli {

// "8 matches still open, and 1 that ended with no action".
std::string LeftOutText(uint64_t open, uint64_t unplayed);

// `answer` is all the pages of one, merged. With `stages`, offers are also shown stage by stage.
void PrintStatsTables(const v1::QueryStatsResponse& answer, bool stages);
void PrintStatsJson(const v1::QueryStatsResponse& answer);
void ExportStats(const v1::QueryStatsResponse& answer, std::string_view format);

}  // namespace scoresheet::cli
