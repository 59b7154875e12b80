#include "services/server/http/metrics_server.h"

#include <microhttpd.h>

#include "engine/core/status.h"
#include "services/base/address.h"
#include "services/base/metrics.h"

namespace scoresheet {
namespace {

MHD_Result OnScrape(void* /*unused*/, MHD_Connection* connection, const char* path,
                    const char* verb, const char* /*version*/, const char* /*part*/,
                    size_t* /*part_size*/, void** /*state*/) {
  const bool found = std::string_view(verb) == "GET" && std::string_view(path) == metrics::kPath;
  std::string body = found ? metrics::Text() : "This port has only GET /metrics.\n";
  MHD_Response* response =
      MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_MUST_COPY);
  if (response == nullptr) return MHD_NO;
  MHD_add_response_header(response, "Content-Type", metrics::kContentType);
  const MHD_Result queued =
      MHD_queue_response(connection, found ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND, response);
  MHD_destroy_response(response);
  return queued;
}

}  // namespace

absl::StatusOr<std::unique_ptr<MetricsServer>> MetricsServer::Start(const std::string& listen) {
  constexpr unsigned kMostScrapers = 64;
  constexpr unsigned kScraperSilenceSeconds = 10;
  ASSIGN_OR_RETURN(ListenAddress address, ParseListenAddress(listen));
  ASSIGN_OR_RETURN(const int socket, Listen(address));
  std::unique_ptr<MetricsServer> server(new MetricsServer());
  server->url_ = "http://" + address.ToString() + metrics::kPath;
  server->daemon_ = MHD_start_daemon(
      MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr, nullptr, OnScrape, nullptr,  //
      MHD_OPTION_LISTEN_SOCKET, socket,                                                     //
      MHD_OPTION_CONNECTION_LIMIT, kMostScrapers,                                           //
      MHD_OPTION_CONNECTION_TIMEOUT, kScraperSilenceSeconds, MHD_OPTION_END);
  if (server->daemon_ == nullptr) {
    return absl::UnavailableError(fmt::format("cannot serve metrics on {}", address.ToString()));
  }
  return server;
}

MetricsServer::~MetricsServer() {
  if (daemon_ != nullptr) MHD_stop_daemon(daemon_);
}

}  // namespace scoresheet
