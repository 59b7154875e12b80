#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "services/server/listener_security.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace scoresheet {

class Api;

// Serves an Api over gRPC, with health checks and reflection. Thread-safe.
class RpcServer {
 public:
  // `listen` is a HOST:PORT, where port 0 picks a free one. If it is empty, only
  // InProcessChannel reaches the server. The API must outlive the server.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(Api& api, const std::string& listen,
                                                          const ListenerSecurity& security = {});

  // Shuts down, if that has not been done.
  ~RpcServer();

  // The HOST:PORT in use. Empty if it does not listen.
  std::string address() const;

  std::shared_ptr<grpc::Channel> InProcessChannel();

  // Reports NOT_SERVING, ends the calls that wait for news, gives the others a moment to finish,
  // and cancels what is left. When it returns, the server no longer uses the API.
  void Shutdown();

 private:
  struct Parts;
  explicit RpcServer(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace scoresheet
