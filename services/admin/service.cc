#include <algorithm>

#include "services/admin/backups.h"
#include "services/admin/prune.h"
#include "services/admin/sweep.h"
#include "services/base/metrics.h"
#include "services/base/routes.h"

namespace scoresheet {
namespace {

// A chore, so that reading the metrics never waits for the store.
class SummariesLag {
 public:
  explicit SummariesLag(const Backend& backend) : backend_(backend), fresh_ms_(backend.now_ms()) {}

  absl::Status Tick() {
    if (since_look_.seconds() < 1) return absl::OkStatus();
    since_look_ = {};
    Look().IgnoreError();  // The summariser reports it, and meanwhile the lag grows.
    gauge_.Set(static_cast<double>(backend_.now_ms() - fresh_ms_) / 1000);
    return absl::OkStatus();
  }

 private:
  absl::Status Look() {
    const Store& store = backend_.repository.store();
    ASSIGN_OR_RETURN(const auto checkpoint, summaries::ReadCurrentCheckpoint(store));
    ASSIGN_OR_RETURN(const bool caught_up, summaries::IsCaughtUp(backend_.repository, checkpoint));
    fresh_ms_ =
        caught_up ? backend_.now_ms() : std::max(fresh_ms_, checkpoint.complete_at_ms.value_or(0));
    return absl::OkStatus();
  }

  const Backend& backend_;
  int64_t fresh_ms_;
  metrics::Stopwatch since_look_;
  metrics::Gauge& gauge_ =
      metrics::GaugeOf("summaries_lag_seconds", "Time since the summaries held every match.");
};

}  // namespace

absl::Status RouteOperations(Backend& backend, Routes& routes) {
  auto& backups =
      backend.Make<Backups>(backend.repository.store(), backend.signer.file(), backend.backups);
  routes.Read<v1::BackupRequest>(backups, &Backups::Write);
  const PruneTools& tools =
      backend.Make<PruneTools>(PruneTools{backend.signer, *backend.summariser});
  routes.Pages<v1::PruneRequest>(tools, PagePrune);
  auto& sweep = backend.Make<CrashSweep>(backend.repository);
  backend.chores.push_back({"finish a prune", [&] { return sweep.Tick(backend.now_ms()); }});

  auto& lag = backend.Make<SummariesLag>(backend);
  backend.chores.push_back({"measure the summaries' lag", [&lag] { return lag.Tick(); }});
  return absl::OkStatus();
}

}  // namespace scoresheet
