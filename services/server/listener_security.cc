#include "services/server/listener_security.h"

#include <spdlog/spdlog.h>

#include "engine/core/status.h"

namespace scoresheet {

absl::StatusOr<ListenAddress> ListenerSecurity::Address(std::string_view text,
                                                        bool has_keys) const {
  ASSIGN_OR_RETURN(ListenAddress address, ParseListenAddress(text));
  if (IsLoopbackAddress(text)) return address;
  if (RestsOnLoopback(has_keys)) {
    return Invalid(
        "cannot listen on {}: a server without keys trusts every caller, so it listens on loopback "
        "only (127.0.0.1, [::1] or localhost). Give it --token-keys, or say --trust-everyone",
        Quote(text));
  }
  if (has_keys && !tls && !plaintext) {
    return Invalid(
        "cannot listen on {}: tokens would cross the network unencrypted. Give --tls-cert and "
        "--tls-key, or say --plaintext if a proxy ends TLS",
        Quote(text));
  }
  if (!has_keys) {
    spdlog::warn("anyone who can reach {} may read, change and erase everything", Quote(text));
  }
  return address;
}

}  // namespace scoresheet
