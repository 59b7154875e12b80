#pragma once

#include <chrono>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "services/base/address.h"
#include "services/server/tls_certificate.h"

namespace scoresheet {

// How a server meets the network, over gRPC and HTTP alike.
struct ListenerSecurity {
  // Whether being on this machine is all that a caller needs, and so must be required of it.
  bool RestsOnLoopback(bool has_keys) const { return !has_keys && !trusts_everyone; }

  // Reads HOST:PORT, and refuses a host that this server must not listen on.
  absl::StatusOr<ListenAddress> Address(std::string_view text, bool has_keys) const;

  std::shared_ptr<TlsCertificate> tls;  // Null without TLS.
  bool trusts_everyone = false;         // Lets a server without keys listen beyond loopback.
  bool plaintext = false;               // Lets a server with keys listen there without TLS.
  std::chrono::seconds keepalive{20};   // How long a connection may be quiet before it is probed.
};

}  // namespace scoresheet
