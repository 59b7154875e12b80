// The forms in which `stats` gives its answer.

#pragma once

#include <string_view>

#include "scoresheet/v1/telemetry_service.pb.h"

namespace scoresheet::cli {

// `answer` is all the pages of one, merged. With `stages`, offers are also shown stage by stage.
void PrintStatsTables(const v1::QueryStatsResponse& answer, bool stages);
void PrintStatsJson(const v1::QueryStatsResponse& answer);
void ExportStats(const v1::QueryStatsResponse& answer, std::string_view format);

}  // namespace scoresheet::cli
