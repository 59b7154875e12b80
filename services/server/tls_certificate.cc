#include "services/server/tls_certificate.h"

#include <gnutls/gnutls.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <spdlog/spdlog.h>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

gnutls_datum_t Datum(const std::string& pem) {
  return {reinterpret_cast<unsigned char*>(const_cast<char*>(pem.data())),
          static_cast<unsigned>(pem.size())};
}

absl::StatusOr<std::shared_ptr<void>> LoadForHttp(const TlsIdentity& identity) {
  gnutls_certificate_credentials_t made = nullptr;
  int result = gnutls_certificate_allocate_credentials(&made);
  if (result < 0) return Invalid("{}", gnutls_strerror(result));
  std::shared_ptr<void> credentials(made, gnutls_certificate_free_credentials);
  const gnutls_datum_t chain = Datum(identity.chain);
  const gnutls_datum_t key = Datum(identity.key);
  result = gnutls_certificate_set_x509_key_mem(made, &chain, &key, GNUTLS_X509_FMT_PEM);
  if (result < 0) return Invalid("{}", gnutls_strerror(result));
  return credentials;
}

// gRPC loads it into OpenSSL only at the next handshake, and would then keep the old one in
// silence.
absl::Status CheckForGrpc(const TlsIdentity& identity, bool renews) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_server_method()),
                                                                  SSL_CTX_free);
  const std::unique_ptr<BIO, decltype(&BIO_free)> pem(
      BIO_new_mem_buf(identity.chain.data(), static_cast<int>(identity.chain.size())), BIO_free);
  for (bool leaf = true;; leaf = false) {
    ERR_clear_error();
    const std::unique_ptr<X509, decltype(&X509_free)> next(
        PEM_read_bio_X509(pem.get(), nullptr, nullptr, nullptr), X509_free);
    if (next == nullptr) break;
    if (leaf && renews &&
        (X509_cmp_current_time(X509_get0_notBefore(next.get())) > 0 ||
         X509_cmp_current_time(X509_get0_notAfter(next.get())) < 0)) {
      return Invalid("it has expired, or is not valid yet");
    }
    const bool taken = leaf ? SSL_CTX_use_certificate(context.get(), next.get()) == 1
                            : SSL_CTX_add1_chain_cert(context.get(), next.get()) == 1;
    if (!taken) break;
  }
  const auto error = ERR_peek_last_error();
  ERR_clear_error();
  if (ERR_GET_LIB(error) == ERR_LIB_PEM && ERR_GET_REASON(error) == PEM_R_NO_START_LINE) {
    return absl::OkStatus();  // That is the end of the file.
  }
  const char* const reason = ERR_reason_error_string(error);
  return Invalid("{}", reason != nullptr ? reason : "OpenSSL refuses it");
}

}  // namespace

absl::Status TlsCertificate::Reload() {
  ASSIGN_OR_RETURN(TlsIdentity read, TlsIdentity::Read(chain_path_, key_path_));
  const std::shared_ptr<const TlsIdentity> old = current();
  if (old != nullptr && old->chain == read.chain && old->key == read.key) return absl::OkStatus();

  const std::string unusable = fmt::format("{} cannot be used", Quote(chain_path_));
  RETURN_IF_ERROR(Within(unusable, CheckForGrpc(read, /*renews=*/old != nullptr)));
  absl::StatusOr<std::shared_ptr<void>> credentials = LoadForHttp(read);
  RETURN_IF_ERROR(Within(unusable, credentials.status()));
  if (old != nullptr) {
    spdlog::info("new connections get the renewed certificate in {}", Quote(chain_path_));
  }
  const MutexLock lock(mutex_);
  current_ = std::make_shared<TlsIdentity>(std::move(read));
  gnutls_credentials_ = *std::move(credentials);
  return absl::OkStatus();
}

std::shared_ptr<const TlsIdentity> TlsCertificate::current() const {
  const MutexLock lock(mutex_);
  return current_;
}

std::shared_ptr<void> TlsCertificate::UseIn(void* gnutls_session) const {
  const MutexLock lock(mutex_);
  gnutls_credentials_set(static_cast<gnutls_session_t>(gnutls_session), GNUTLS_CRD_CERTIFICATE,
                         gnutls_credentials_.get());
  return gnutls_credentials_;
}

}  // namespace scoresheet
