#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "services/webhooks/endpoint.h"

namespace scoresheet {

struct WebhookMessage {
  std::string id;  // The same in every attempt.
  std::string body;
};

// Signs messages and posts them, over connections that it keeps open. For one thread at a time.
class WebhookPoster {
 public:
  struct Result {
    absl::Status status;
    std::chrono::seconds retry_after{0};  // What the receiver asked for.
  };

  explicit WebhookPoster(WebhookEndpoint endpoint);
  WebhookPoster(const WebhookPoster&) = delete;
  WebhookPoster& operator=(const WebhookPoster&) = delete;
  ~WebhookPoster();

  // Posts them all at once, and gives a result for each. While it waits it calls `go_on` ten times
  // a second, and gives up as soon as that fails.
  absl::StatusOr<std::vector<Result>> Post(std::span<const WebhookMessage> messages, int64_t now_ms,
                                           absl::FunctionRef<absl::Status()> go_on);

 private:
  const WebhookEndpoint endpoint_;
  void* multi_;  // libcurl's CURLM.
};

}  // namespace scoresheet
