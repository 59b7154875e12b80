#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace scoresheet {

// Where webhooks go, and how they are signed. No message quotes either: a URL may hold a secret
// too.
struct WebhookEndpoint {
  // Refuses all but https, and http to loopback or with `plaintext`.
  absl::Status SetUrl(const std::string& text, bool plaintext);

  // One `whsec_` secret a line. Each signs, so that a receiver can move from one to the next.
  absl::Status SetSecrets(std::string_view text);

  // The `webhook-signature` header's value, by Standard Webhooks 1.0.
  std::string Sign(std::string_view id, std::string_view timestamp, std::string_view body) const;

  std::string url;
  bool on_loopback = false;
  std::vector<std::string> keys;
};

}  // namespace scoresheet
