#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "engine/core/registry.h"
#include "services/access/token_policy.h"
#include "services/base/caller.h"
#include "services/base/periodic_task.h"
#include "services/server/grpc/server.h"
#include "services/server/http/metrics_server.h"
#include "services/server/http/server.h"
#include "services/webhooks/endpoint.h"
#include "tools/cli/logging.h"

namespace scoresheet {
class Store;
}  // namespace scoresheet

namespace scoresheet::cli {

inline constexpr char kDefaultAddress[] = "127.0.0.1:7420";
inline constexpr char kDefaultHttpAddress[] = "127.0.0.1:7421";

// The whole service, running in this process until it is destroyed. `serve` and `--data` share it.
class Service {
 public:
  struct Options {
    std::string data;          // The store's folder.
    bool create = false;       // Makes the store if there is none.
    std::string listen;        // Empty, only this process reaches it.
    HttpServer::Options http;  // With no address, there is no HTTP.
    ListenerSecurity security;
    int64_t idle_ms = 0;     // As in Api::Options.
    std::string token_keys;  // With no folder, every caller may do everything.
    TokenPolicy token_policy;
    std::map<Role, uint32_t> rates;
    std::set<std::string, std::less<>> analyst_labels;
    std::string signing_key;  // Its file. Empty, the server keeps its own in the store's folder.
    std::string store;        // A PostgreSQL URL, in place of `data`.
    bool allow_data_loss = false;  // As in PostgresOptions.
    std::string backups;           // The folder that backups must go in.
    std::string metrics;           // A HOST:PORT of their own.
    LogOptions log;
    std::optional<uint32_t> cached_matches;
    std::optional<uint32_t> max_streams;
    std::optional<WebhookEndpoint> webhook;
  };

  static absl::StatusOr<std::unique_ptr<Service>> Start(const Options& options);
  ~Service();

  Api& api() { return *api_; }
  RpcServer& server() { return *server_; }
  const HttpServer* http() const { return http_.get(); }

 private:
  Service();
  absl::Status Open(const Options& options);

  // Each uses those above it.
  const Registry games_;
  std::stop_source shutdown_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Api> api_;
  std::optional<PeriodicTask> certificate_reader_;
  std::unique_ptr<RpcServer> server_;
  std::unique_ptr<HttpServer> http_;
  std::unique_ptr<MetricsServer> metrics_;
};

}  // namespace scoresheet::cli
