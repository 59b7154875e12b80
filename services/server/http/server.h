#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/server/acceptor.h"
#include "services/server/listener_security.h"

struct MHD_Daemon;

namespace scoresheet {

class Api;

namespace http {
struct HttpContext;
}  // namespace http

// Serves an Api in the Connect protocol, and the console's pages.
class HttpServer {
 public:
  struct Options {
    std::string listen;                      // A HOST:PORT, where port 0 picks a free one.
    std::vector<std::string> origins;        // Of the pages that may call it, besides its own.
    std::vector<std::string> frame_origins;  // Of those that may embed a replay.
  };

  // The API must outlive the server.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(Api& api, const Options& options,
                                                           const ListenerSecurity& security = {});

  // Ends the calls that wait for news, and gives the others a moment to finish.
  ~HttpServer();

  // Such as "http://127.0.0.1:7421".
  const std::string& url() const { return url_; }

 private:
  HttpServer() = default;

  std::unique_ptr<http::HttpContext> context_;
  std::optional<TlsIdentity> tls_;  // The first one, which the daemon does not copy.
  MHD_Daemon* daemon_ = nullptr;
  std::optional<Acceptor> acceptor_;
  std::string url_;
};

}  // namespace scoresheet
