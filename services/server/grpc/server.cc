#include "services/server/grpc/server.h"

#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <chrono>
#include <future>
#include <list>
#include <mutex>
#include <optional>
#include <stop_token>
#include <utility>
#include <vector>

#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/base/address.h"
#include "services/base/executor.h"
#include "services/base/periodic_task.h"
#include "services/server/acceptor.h"
#include "services/server/grpc/call.h"
#include "services/server/grpc/credentials.h"

namespace scoresheet {

namespace {

constexpr std::chrono::seconds kShutdownGrace{1};
constexpr std::chrono::milliseconds kTimeToEndCalls{500};

void SetTimeouts(grpc::ServerBuilder& builder, std::chrono::milliseconds keepalive) {
  // Our pings find a client that has vanished, and keep a proxy from cutting a quiet stream.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, static_cast<int>(keepalive.count()));
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // By default, gRPC hangs up on a client that pings more often than every five minutes.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
}

// Only changes, since each is sent to every watcher.
PeriodicTask::Work ReportHealth(const Api& api, grpc::HealthCheckServiceInterface& health) {
  return [&api, &health, serving = true](const std::stop_token&) mutable {
    const bool ready = api.ready();
    if (std::exchange(serving, ready) != ready) health.SetServingStatus(ready);
    return absl::OkStatus();
  };
}

}  // namespace

struct RpcServer::Parts {
  Parts(Api& api, std::chrono::seconds keepalive) : api(api), heartbeats(keepalive) {}

  Api& api;
  grpc::AsyncGenericService service;
  std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues;  // One for each thread.
  std::optional<ListenAddress> address;
  std::shared_ptr<grpc::ServerCredentials> credentials;  // The server calls into them.
  std::unique_ptr<grpc::Server> server;
  Heartbeats heartbeats;
  std::stop_source end_calls;
  std::list<rpc::QueueThread> threads;
  std::optional<Acceptor> acceptor;
  std::once_flag shutdown;
  std::optional<PeriodicTask> health_reporter;
};

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(Api& api, const std::string& listen,
                                                            const ListenerSecurity& security) {
  auto parts = std::make_unique<Parts>(api, security.keepalive);
  grpc::EnableDefaultHealthCheckService(true);  // For every builder made afterwards.
  grpc::ServerBuilder builder;
  builder.SetMaxReceiveMessageSize(limits::kRequestBytes);
  SetTimeouts(builder, security.keepalive);
  // A fixed window. One that grew would let a call send a whole request before it is refused.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 256 * limits::kKiB);
  builder.RegisterAsyncGenericService(&parts->service);
  std::shared_ptr<grpc::experimental::ExternalConnectionAcceptor> connections;
  if (!listen.empty()) {
    ASSIGN_OR_RETURN(parts->address, security.Address(listen, api.has_keys()));
    parts->credentials = rpc::CredentialsFor(security.tls);
    connections = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        parts->credentials);
  }

  while (parts->queues.size() < CoreCount()) parts->queues.push_back(builder.AddCompletionQueue());
  parts->server = builder.BuildAndStart();
  if (parts->server == nullptr) {
    return absl::UnavailableError(fmt::format("cannot listen on {}: gRPC could not start", listen));
  }
  for (const auto& queue : parts->queues) {
    parts->threads.emplace_back(api, parts->heartbeats, parts->service, *queue,
                                parts->end_calls.get_token());
  }
  for (const Method& method : api.methods()) {
    parts->server->GetHealthCheckService()->SetServingStatus(
        method.descriptor->service()->full_name(), true);
  }
  parts->health_reporter.emplace("report health", PeriodicTask::Schedule(),
                                 ReportHealth(api, *parts->server->GetHealthCheckService()));
  std::unique_ptr<RpcServer> server(new RpcServer(std::move(parts)));
  if (connections != nullptr) {
    ASSIGN_OR_RETURN(const int listener, Listen(*server->parts_->address));
    server->parts_->acceptor.emplace(
        listener, security.keepalive,
        [connections, listener](int socket, const sockaddr*, socklen_t) {
          grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection{
              listener, socket};
          connections->HandleNewConnection(&connection);
          return true;
        });
  }
  return server;
}

RpcServer::RpcServer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

RpcServer::~RpcServer() { Shutdown(); }

std::string RpcServer::address() const {
  return parts_->address ? parts_->address->ToString() : "";
}

std::shared_ptr<grpc::Channel> RpcServer::InProcessChannel() {
  return parts_->server->InProcessChannel(grpc::ChannelArguments());
}

void RpcServer::Shutdown() {
  std::call_once(parts_->shutdown, [this] {
    parts_->server->GetHealthCheckService()->Shutdown();
    parts_->acceptor.reset();
    parts_->api.StopWaiting();
    // gRPC cancels what is left at its deadline, with words that explain nothing. So ours go first.
    const auto deadline = std::chrono::system_clock::now() + kShutdownGrace + kTimeToEndCalls;
    const std::future<void> down =
        std::async(std::launch::async, [&] { parts_->server->Shutdown(deadline); });
    if (down.wait_for(kShutdownGrace) == std::future_status::timeout)
      parts_->end_calls.request_stop();
    down.wait();
    parts_->threads.clear();
  });
}

}  // namespace scoresheet
