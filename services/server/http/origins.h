#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace scoresheet::http {

// Puts each in the form that browsers send, or refuses it, as `Origins::Allow` describes.
absl::Status NormaliseOrigins(std::vector<std::string>& origins, bool trusts_loopback);

// Which web pages may call the server. Without this, any site that a developer visits could use
// their browser to reach a server that trusts loopback.
class Origins {
 public:
  // Each of `allowed` is SCHEME://HOST[:PORT], or "*" for all. A server that `trusts_loopback`
  // answers only to loopback's names, and cannot allow all.
  static absl::StatusOr<Origins> Allow(std::vector<std::string> allowed, bool trusts_loopback);

  // Takes a request's Host and Origin headers. Only browsers send the second.
  absl::Status Check(std::string_view host, std::string_view origin) const;

  bool trusts_loopback() const { return trusts_loopback_; }

 private:
  std::vector<std::string> allowed_;
  bool trusts_loopback_ = true;
};

}  // namespace scoresheet::http
