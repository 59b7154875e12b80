#pragma once

#include <memory>
#include <utility>

#include "engine/core/mutex.h"
#include "services/server/tls_certificate.h"

struct MHD_Connection;

namespace scoresheet::http {

// Gives each new connection the current certificate, since the library itself reads one only when
// it starts. Thread-safe.
class TlsSessions {
 public:
  explicit TlsSessions(std::shared_ptr<const TlsCertificate> certificate)
      : certificate_(std::move(certificate)) {}

  // Call it before the handshake, and keep the result until the connection is closed.
  std::shared_ptr<void> Prepare(MHD_Connection* connection);

 private:
  const std::shared_ptr<const TlsCertificate> certificate_;
  Mutex mutex_;
  std::shared_ptr<const TlsIdentity> loaded_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<void> credentials_ ABSL_GUARDED_BY(mutex_);  // GnuTLS's form of it.
};

}  // namespace scoresheet::http
