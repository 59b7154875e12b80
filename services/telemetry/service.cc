#include "services/telemetry/service.h"

#include <algorithm>

#include "services/base/metrics.h"
#include "services/telemetry/calls.h"

namespace scoresheet {
namespace {

// In a task of its own, so that reading the metrics never waits for the store.
PeriodicTask::Work LagMeter(const ServiceContext& context) {
  metrics::Gauge& lag =
      metrics::GaugeOf("summaries_lag_seconds", "Time since the summaries held every match.");
  return [&context, &lag, fresh_ms = context.now_ms()](const std::stop_token&) mutable {
    // The summariser reports a failure, and meanwhile the lag grows.
    if (const auto checkpoint = summaries::ReadCurrentCheckpoint(context.repository.store());
        checkpoint.ok()) {
      const bool caught_up = summaries::IsCaughtUp(context.repository, *checkpoint).value_or(false);
      fresh_ms =
          caught_up ? context.now_ms() : std::max(fresh_ms, checkpoint->complete_at_ms.value_or(0));
    }
    lag.Set(static_cast<double>(context.now_ms() - fresh_ms) / 1000);
    return absl::OkStatus();
  };
}

}  // namespace

void RegisterTelemetryService(ServiceContext& context, Summariser& summariser,
                              bool summarise_in_background) {
  Routes& routes = context.routes;
  routes.Read<v1::ListEffectsRequest>(context.repository, ListEffects);
  routes.Pages<v1::FollowEffectsRequest>(context.repository, PageEffects);
  routes.JobPages<v1::QueryStatsRequest>(summariser, PageStats);
  routes.Read<v1::ListFactsRequest>(context.repository, ListFacts);
  routes.Read<v1::SummariseMatchRequest>(context.repository, SummariseMatch);
  routes.JobPages<v1::PreviewRequest>(context.repository, PagePreview);
  routes.JobPages<v1::ExportTablesRequest>(context.repository, PageTables);

  constexpr PeriodicTask::Schedule kEachSecond{.pause = std::chrono::seconds(1),
                                               .run_first = false};
  if (summarise_in_background) {
    context.tasks.emplace_back("update the summaries", kEachSecond,
                               std::bind_front(&Summariser::WorkInBackground, &summariser));
  }
  context.tasks.emplace_back("measure the summaries' lag", kEachSecond, LagMeter(context));
}

}  // namespace scoresheet
