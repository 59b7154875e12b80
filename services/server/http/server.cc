#include "services/server/http/server.h"

#include <microhttpd.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "engine/core/status.h"
#include "services/base/address.h"
#include "services/base/executor.h"
#include "services/server/http/exchange.h"

namespace scoresheet {
namespace {

constexpr unsigned kMostConnections = 10'000;
constexpr std::chrono::seconds kFirstHeadersTime{10};
constexpr std::chrono::seconds kHttpShutdownGrace{1};

// It is called for a request's headers, for each part of its body, and then until it responds.
MHD_Result OnRequest(void* context, MHD_Connection* connection, const char* path, const char* verb,
                     const char* version, const char* part, size_t* part_size, void** state) {
  if (*state == nullptr) {
    auto* exchange = new http::Exchange(*static_cast<http::HttpContext*>(context), connection);
    exchange->Begin(verb, path, version);
    *state = exchange;
    return MHD_YES;
  }
  auto& exchange = *static_cast<http::Exchange*>(*state);
  if (*part_size == 0) return exchange.Respond(verb, path);
  exchange.Receive({part, std::exchange(*part_size, 0)});
  return MHD_YES;
}

void OnCompleted(void* /*unused*/, MHD_Connection* /*connection*/, void** state,
                 MHD_RequestTerminationCode /*why*/) {
  delete static_cast<http::Exchange*>(std::exchange(*state, nullptr));
}

void OnConnection(void* context, MHD_Connection* connection, void** state,
                  MHD_ConnectionNotificationCode change) {
  auto& shared = *static_cast<http::HttpContext*>(context);
  if (change == MHD_CONNECTION_NOTIFY_STARTED) {
    shared.anonymous.Add(connection, kFirstHeadersTime);
    if (shared.tls) {
      const auto* info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
      *state = new std::shared_ptr<void>(shared.tls->UseIn(info->tls_session));
    }
  } else {
    shared.anonymous.Remove(connection);
    delete static_cast<std::shared_ptr<void>*>(*state);
  }
}

std::vector<MHD_OptionItem> TlsOptions(std::optional<TlsIdentity>& tls) {
  static char versions[] = "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2";
  if (!tls) return {{MHD_OPTION_END}};
  return {{MHD_OPTION_HTTPS_MEM_CERT, 0, tls->chain.data()},
          {MHD_OPTION_HTTPS_MEM_KEY, 0, tls->key.data()},
          {MHD_OPTION_HTTPS_PRIORITIES, 0, versions},
          {MHD_OPTION_END}};
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(Api& api, const Options& options,
                                                              const ListenerSecurity& security) {
  ASSIGN_OR_RETURN(ListenAddress address, security.Address(options.listen, api.has_keys()));
  const bool trusts_loopback = security.RestsOnLoopback(api.has_keys());
  ASSIGN_OR_RETURN(http::Origins origins, http::Origins::Allow(options.origins, trusts_loopback));
  ASSIGN_OR_RETURN(http::ContentPolicy policy,
                   http::ContentPolicy::Make(options.frame_origins, trusts_loopback));

  std::unique_ptr<HttpServer> server(new HttpServer());
  const size_t max_anonymous = std::min<size_t>(kMostConnections, DescriptorsForConnections()) / 2;
  server->context_ = std::make_unique<http::HttpContext>(api, std::move(origins), std::move(policy),
                                                         max_anonymous, security.keepalive);
  if (security.tls) {
    server->tls_ = *security.tls->current();
    server->context_->tls = security.tls;
  }
  const std::vector<MHD_OptionItem> tls_options = TlsOptions(server->tls_);
  server->daemon_ = MHD_start_daemon(
      MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME |
          (security.tls ? MHD_USE_TLS : 0),
      0, nullptr, nullptr, OnRequest, server->context_.get(),                        //
      MHD_OPTION_NOTIFY_CONNECTION, OnConnection, server->context_.get(),            //
      MHD_OPTION_NOTIFY_COMPLETED, OnCompleted, nullptr,                             //
      MHD_OPTION_THREAD_POOL_SIZE, static_cast<unsigned>(CoreCount()),               //
      MHD_OPTION_CONNECTION_LIMIT, kMostConnections,                                 //
      MHD_OPTION_CONNECTION_TIMEOUT, static_cast<unsigned>(http::kSilence.count()),  //
      MHD_OPTION_ARRAY, tls_options.data(), MHD_OPTION_END);
  if (server->daemon_ == nullptr) {
    return absl::UnavailableError(fmt::format("cannot serve HTTP on {}", address.ToString()));
  }
  ASSIGN_OR_RETURN(const int listener, Listen(address));
  server->url_ = (security.tls ? "https://" : "http://") + address.ToString();
  server->acceptor_.emplace(
      listener, security.keepalive,
      [daemon = server->daemon_](int socket, const sockaddr* peer, socklen_t size) {
        return MHD_add_connection(daemon, socket, peer, size) == MHD_YES;
      });
  return server;
}

HttpServer::~HttpServer() {
  if (daemon_ == nullptr) return;
  context_->api.StopWaiting();
  const auto deadline = std::chrono::steady_clock::now() + kHttpShutdownGrace;
  while (context_->exchanges > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  acceptor_.reset();
  context_->suspended.Close();
  MHD_stop_daemon(daemon_);
}

}  // namespace scoresheet
