#include "tools/cli/service.h"

#include <spdlog/spdlog.h>

#include "engine/core/status.h"
#include "services/server/api.h"
#include "services/store/copy.h"
#include "services/store/postgres/postgres_store.h"
#include "services/store/rocksdb/rocks_store.h"
#include "tools/cli/failure.h"
#include "tools/cli/program.h"

namespace scoresheet::cli {
namespace {

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const Service::Options& options,
                                                 const std::stop_token& shutdown) {
  if (options.store.empty()) {
    return OpenRocksStore(options.data, {.create = options.create, .shutdown = shutdown});
  }
  return OpenPostgresStore(
      options.store,
      {.create = options.create, .allow_data_loss = options.allow_data_loss, .shutdown = shutdown});
}

}  // namespace

absl::StatusOr<std::unique_ptr<Service>> Service::Start(const Options& options) {
  StartLogging(options.log);
  std::unique_ptr<Service> service(new Service());
  // Whatever its reason, a service that does not start has not looked at any input.
  if (const absl::Status opened = service->Open(options); !opened.ok()) {
    return CouldNotRun(MessageOf(opened));
  }
  if (service->http())
    spdlog::info("the console and the HTTP API are at {}/", service->http()->url());
  if (service->metrics_) spdlog::info("metrics: {}", service->metrics_->url());
  spdlog::info("listening on {}, with the store in {}", service->server().address(),
               options.store.empty() ? Quote(options.data) : "PostgreSQL");
  return service;
}

Service::Service() : games_(Games()) {}

Service::~Service() {
  if (server_) spdlog::info("shutting down");
  shutdown_.request_stop();
}

absl::Status Service::Open(const Options& options) {
  ASSIGN_OR_RETURN(store_, OpenStore(options, shutdown_.get_token()));
  RETURN_IF_ERROR(CheckNoCopyUnderWay(*store_));
  const BackupPolicy backups{options.backups,
                             options.security.RestsOnLoopback(!options.token_keys.empty())};
  ASSIGN_OR_RETURN(
      api_, Api::Open(*store_, games_,
                      {.cached_matches = options.cached_matches.value_or(kDefaultCachedMatches),
                       .idle_ms = options.idle_ms,
                       .token_keys = options.token_keys,
                       .token_policy = options.token_policy,
                       .trusts_everyone = options.security.trusts_everyone,
                       .rates = options.rates,
                       .analyst_labels = options.analyst_labels,
                       .signing_key = KeyFile::Choose(options.signing_key, options.data),
                       .backups = backups,
                       .data_folder = options.store.empty() ? options.data : "",
                       .max_streams = options.max_streams.value_or(kDefaultMaxStreams),
                       .shared = !options.listen.empty(),
                       .probes_store = !options.listen.empty(),
                       .webhook = options.webhook}));
  if (const auto& tls = options.security.tls) {
    certificate_reader_.emplace("read the TLS certificate",
                                PeriodicTask::Schedule{.pause = std::chrono::seconds(1)},
                                [tls](const std::stop_token&) { return tls->Reload(); });
  }
  ASSIGN_OR_RETURN(server_, RpcServer::Start(*api_, options.listen, options.security));
  if (!options.http.listen.empty()) {
    ASSIGN_OR_RETURN(http_, HttpServer::Start(*api_, options.http, options.security));
  }
  if (!options.metrics.empty()) {
    ASSIGN_OR_RETURN(metrics_, MetricsServer::Start(options.metrics));
  }
  return absl::OkStatus();
}

}  // namespace scoresheet::cli
