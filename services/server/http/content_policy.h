// The headers that tell a browser what the server's pages may do, and who may frame them.

#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace scoresheet::http {

class ContentPolicy {
 public:
  using Headers = std::vector<std::pair<const char*, std::string>>;

  // Each of `embedders` is SCHEME://HOST[:PORT], or "*" for all, as with Origins.
  static absl::StatusOr<ContentPolicy> Make(std::vector<std::string> embedders,
                                            bool trusts_loopback);

  const Headers& HeadersFor(std::string_view path) const;

 private:
  Headers console_;
  Headers viewer_;
};

}  // namespace scoresheet::http
