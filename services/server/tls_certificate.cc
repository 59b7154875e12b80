#include "services/server/tls_certificate.h"

#include <spdlog/spdlog.h>

#include "engine/core/status.h"

namespace scoresheet {

absl::Status TlsCertificate::Reload() {
  ASSIGN_OR_RETURN(TlsIdentity read, TlsIdentity::Read(chain_path_, key_path_));
  const MutexLock lock(mutex_);
  if (current_ != nullptr) {
    if (current_->chain == read.chain && current_->key == read.key) return absl::OkStatus();
    spdlog::info("new connections get the renewed certificate in {}", Quote(chain_path_));
  }
  current_ = std::make_shared<TlsIdentity>(std::move(read));
  return absl::OkStatus();
}

std::shared_ptr<const TlsIdentity> TlsCertificate::current() const {
  const MutexLock lock(mutex_);
  return current_;
}

}  // namespace scoresheet
