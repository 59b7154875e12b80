#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace scoresheet {

struct ListenAddress {
  std::string host;  // Numeric; in brackets if it is IPv6.
  int port = 0;

  std::string ToString() const;
};

// Reads HOST:PORT. No name is looked up: `localhost` is 127.0.0.1.
absl::StatusOr<ListenAddress> ParseListenAddress(std::string_view text);

// Whether `text` is a HOST:PORT that no other machine can reach.
bool IsLoopbackAddress(std::string_view text);

// A socket that listens there and does not block. Port 0 is replaced by the one picked.
absl::StatusOr<int> Listen(ListenAddress& address);

// Fails, with the system's own reason, if the address cannot be bound. gRPC would only log it.
absl::Status CheckFree(ListenAddress address);

}  // namespace scoresheet
