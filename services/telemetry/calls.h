// The calls of TelemetryService. Long work takes one step for each page, so that it reports
// progress, stops when its caller leaves, and occupies no thread for long.

#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "scoresheet/v1/telemetry_service.pb.h"
#include "services/base/paging.h"
#include "services/matches/repository.h"

namespace scoresheet {

class Summariser;

// Effects are never stored. They are made again by folding the log, so they cannot disagree with
// it.
absl::StatusOr<v1::ListEffectsResponse> ListEffects(const MatchRepository& repository,
                                                    const v1::ListEffectsRequest& request);
std::unique_ptr<Pager<v1::FollowEffectsResponse>> PageEffects(const MatchRepository& repository,
                                                              v1::FollowEffectsRequest request);

std::unique_ptr<Pager<v1::QueryStatsResponse>> PageStats(Summariser& summariser,
                                                         v1::QueryStatsRequest request);

absl::StatusOr<v1::ListFactsResponse> ListFacts(const MatchRepository& repository,
                                                const v1::ListFactsRequest& request);

// One match's damage and healing. It knows no game: it reads the kinds and details that
// docs/reference/telemetry.md asks of any that has fighters.
absl::StatusOr<v1::SummariseMatchResponse> SummariseMatch(const MatchRepository& repository,
                                                          const v1::SummariseMatchRequest& request);

// What a patch would have done to the matches already played. Nothing is stored.
std::unique_ptr<Pager<v1::PreviewResponse>> PagePreview(const MatchRepository& repository,
                                                        v1::PreviewRequest request);

std::unique_ptr<Pager<v1::ExportTablesResponse>> PageTables(const MatchRepository& repository,
                                                            v1::ExportTablesRequest request);

}  // namespace scoresheet
