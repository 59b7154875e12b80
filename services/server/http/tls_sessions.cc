#include "services/server/http/tls_sessions.h"

#include <gnutls/gnutls.h>
#include <microhttpd.h>
#include <spdlog/spdlog.h>

#include <string>

namespace scoresheet::http {
namespace {

gnutls_datum_t Datum(const std::string& pem) {
  return {reinterpret_cast<unsigned char*>(const_cast<char*>(pem.data())),
          static_cast<unsigned>(pem.size())};
}

// Null if GnuTLS refuses it.
std::shared_ptr<void> LoadCredentials(const TlsIdentity& identity) {
  gnutls_certificate_credentials_t made = nullptr;
  if (gnutls_certificate_allocate_credentials(&made) < 0) return nullptr;
  std::shared_ptr<void> credentials(made, gnutls_certificate_free_credentials);
  const gnutls_datum_t chain = Datum(identity.chain);
  const gnutls_datum_t key = Datum(identity.key);
  const int result = gnutls_certificate_set_x509_key_mem(made, &chain, &key, GNUTLS_X509_FMT_PEM);
  if (result >= 0) return credentials;
  spdlog::error("cannot use the renewed certificate for HTTP: {}", gnutls_strerror(result));
  return nullptr;
}

}  // namespace

std::shared_ptr<void> TlsSessions::Prepare(MHD_Connection* connection) {
  const MutexLock lock(mutex_);
  if (auto current = certificate_->current(); current != loaded_) {
    loaded_ = std::move(current);
    if (auto renewed = LoadCredentials(*loaded_)) credentials_ = std::move(renewed);
  }
  if (credentials_ != nullptr) {
    void* session =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session;
    gnutls_credentials_set(static_cast<gnutls_session_t>(session), GNUTLS_CRD_CERTIFICATE,
                           credentials_.get());
  }
  return credentials_;
}

}  // namespace scoresheet::http
