#include "services/server/grpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "grpc/health/v1/health.pb.h"
#include "services/base/address.h"
#include "services/server/grpc/service.h"

namespace scoresheet {

namespace {

constexpr std::chrono::seconds kShutdownGrace{1};

std::shared_ptr<grpc::ServerCredentials> CredentialsFor(const ListenerSecurity& security) {
  if (!security.tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({security.tls->key, security.tls->chain});
  return grpc::SslServerCredentials(options);
}

}  // namespace

struct RpcServer::Parts {
  explicit Parts(Api& api) : api(api) {}

  Api& api;
  std::map<std::string, rpc::Service> services;
  std::optional<ListenAddress> address;
  std::unique_ptr<grpc::Server> server;
  std::once_flag shutdown;
};

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(Api& api, const std::string& listen,
                                                            const ListenerSecurity& security) {
  auto parts = std::make_unique<Parts>(api);
  for (const Method& method : api.methods()) {
    const std::string& name = method.descriptor->service()->full_name();
    parts->services.try_emplace(name, api).first->second.Add(method);
  }

  // Both act on every builder made afterwards.
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // Reflection describes only what is linked in, and gRPC's health service brings no descriptor.
  grpc::health::v1::HealthCheckRequest::descriptor();

  grpc::ServerBuilder builder;
  builder.SetMaxReceiveMessageSize(limits::kRequestBytes);
  // Clients ping to learn that a server is gone. By default, gRPC hangs up on those that do.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  for (auto& [name, service] : parts->services) builder.RegisterService(&service);
  if (!listen.empty()) {
    ASSIGN_OR_RETURN(parts->address, security.Address(listen, api.has_keys()));
    RETURN_IF_ERROR(CheckFree(*parts->address));
    // Or two servers could share a port, and each would get some of the calls.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.AddListeningPort(parts->address->ToString(), CredentialsFor(security),
                             &parts->address->port);
  }

  parts->server = builder.BuildAndStart();
  if (parts->server == nullptr) {
    return absl::UnavailableError(fmt::format("cannot listen on {}: gRPC could not start", listen));
  }
  for (const auto& [name, service] : parts->services) {
    parts->server->GetHealthCheckService()->SetServingStatus(name, true);
  }
  return std::unique_ptr<RpcServer>(new RpcServer(std::move(parts)));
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
    parts_->api.StopWaiting();
    parts_->server->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  });
}

}  // namespace scoresheet
