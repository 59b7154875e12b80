#pragma once

#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "engine/core/mutex.h"
#include "services/base/pem.h"

namespace scoresheet {

// A server's certificate and key, whose files may be renewed while it runs. Thread-safe.
class TlsCertificate {
 public:
  TlsCertificate(std::string chain_path, std::string key_path)
      : chain_path_(std::move(chain_path)), key_path_(std::move(key_path)) {}

  // Reads the files. A failure, as when only one of them is renewed yet or either port could not
  // use them, changes nothing.
  absl::Status Reload();

  // The same object for as long as the files are the same. Null until Reload has succeeded.
  std::shared_ptr<const TlsIdentity> current() const;

  // Gives it to an HTTP connection before the handshake, since libmicrohttpd reads a certificate
  // only when it starts. Keep the result until the connection is closed.
  std::shared_ptr<void> UseIn(void* gnutls_session) const;

 private:
  const std::string chain_path_;
  const std::string key_path_;
  mutable Mutex mutex_;
  std::shared_ptr<const TlsIdentity> current_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<void> gnutls_credentials_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace scoresheet
