#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

struct MHD_Daemon;

namespace scoresheet {

// Serves /metrics and nothing else, to anyone who can reach it: a scraper cannot renew a token.
class MetricsServer {
 public:
  // `listen` is a HOST:PORT, where port 0 picks a free one.
  static absl::StatusOr<std::unique_ptr<MetricsServer>> Start(const std::string& listen);
  ~MetricsServer();

  // Such as "http://127.0.0.1:7422/metrics".
  const std::string& url() const { return url_; }

 private:
  MetricsServer() = default;

  MHD_Daemon* daemon_ = nullptr;
  std::string url_;
};

}  // namespace scoresheet
