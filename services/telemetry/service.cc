#include "services/base/routes.h"
#include "services/telemetry/match_summary.h"
#include "services/telemetry/summaries/calls.h"
#include "services/telemetry/summaries/summariser.h"

namespace scoresheet {

absl::Status RouteSummaries(Backend& backend, Routes& routes) {
  auto& summariser = backend.Make<Summariser>(backend.repository, backend.now_ms);
  backend.summariser = &summariser;
  if (backend.summarise_unasked) {
    backend.chores.push_back({"update the summaries", [&summariser] { return summariser.Tick(); }});
  }
  routes.Pages<v1::QueryStatsRequest>(summariser, PageStats);
  routes.Pages<v1::RebuildRequest>(summariser, PageRebuild);
  routes.Read<v1::ListFactsRequest>(backend.repository, ListFacts);
  routes.Read<v1::SummariseMatchRequest>(backend.repository, SummariseMatch);
  return absl::OkStatus();
}

}  // namespace scoresheet
