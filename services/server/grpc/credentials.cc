#include "services/server/grpc/credentials.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>

#include <string>
#include <utility>

#include "engine/core/mutex.h"

namespace scoresheet::rpc {
namespace {

// gRPC's own file watcher does not check that a certificate and a key belong together. Its C API
// asks us instead, before each handshake.
class RenewableCredentials final : public grpc::ServerCredentials {
 public:
  explicit RenewableCredentials(std::shared_ptr<const TlsCertificate> certificate)
      : certificate_(std::move(certificate)) {}

  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*unused*/) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    const auto fetch = [](void* self, grpc_ssl_server_certificate_config** config) {
      return static_cast<RenewableCredentials*>(self)->Fetch(config);
    };
    grpc_server_credentials* const credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE, fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  grpc_ssl_certificate_config_reload_status Fetch(grpc_ssl_server_certificate_config** config) {
    const MutexLock lock(mutex_);
    const std::shared_ptr<const TlsIdentity> current = certificate_->current();
    if (std::exchange(given_, current) == current)
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pair{current->key.c_str(), current->chain.c_str()};
    // It insists on roots for clients' certificates, though we ask for none.
    *config = grpc_ssl_server_certificate_config_create(pair.cert_chain, &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const std::shared_ptr<const TlsCertificate> certificate_;
  Mutex mutex_;
  std::shared_ptr<const TlsIdentity> given_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> CredentialsFor(
    std::shared_ptr<const TlsCertificate> certificate) {
  if (certificate == nullptr) return grpc::InsecureServerCredentials();
  return std::make_shared<RenewableCredentials>(std::move(certificate));
}

}  // namespace scoresheet::rpc
