// The calls about summaries. Long work takes one step for each page, so that it reports progress,
// stops when its caller leaves, and occupies no thread for long.

#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "scoresheet/v1/telemetry_service.pb.h"
#include "services/base/paging.h"
#include "services/matches/repository.h"

namespace scoresheet {

class Summariser;

std::unique_ptr<Pager<v1::QueryStatsResponse>> PageStats(Summariser& summariser,
                                                         v1::QueryStatsRequest request);

absl::StatusOr<v1::ListFactsResponse> ListFacts(const MatchRepository& repository,
                                                const v1::ListFactsRequest& request);

}  // namespace scoresheet
