#include "services/base/pem.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

constexpr size_t kKeyFileBytes = 64 * limits::kKiB;

// Without this, OpenSSL would prompt for a passphrase on the terminal.
int NoPassphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*unused*/) { return -1; }

template <typename T>
std::shared_ptr<T> ParsePem(const std::string& pem, T* (*read)(BIO*, T**, pem_password_cb*, void*),
                            void (*release)(T*)) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> source(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  std::shared_ptr<T> parsed(read(source.get(), nullptr, NoPassphrase, nullptr), release);
  ERR_clear_error();
  return parsed;
}

}  // namespace

absl::StatusOr<std::string> ReadKeyFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kKeyFileBytes + 1, '\0');
  if (file) file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    return Invalid("cannot read {}: {}", Quote(path), std::generic_category().message(errno));
  }
  if (!file.eof()) return Invalid("{} is too large for a key or a certificate", Quote(path));
  return text.substr(0, file.gcount());
}

OpensslKey ParsePublicKey(const std::string& pem) {
  return ParsePem(pem, PEM_read_bio_PUBKEY, EVP_PKEY_free);
}

OpensslKey ParsePrivateKey(const std::string& pem) {
  return ParsePem(pem, PEM_read_bio_PrivateKey, EVP_PKEY_free);
}

absl::StatusOr<TlsIdentity> TlsIdentity::Read(const std::string& chain_path,
                                              const std::string& key_path) {
  TlsIdentity identity;
  ASSIGN_OR_RETURN(identity.chain, ReadKeyFile(chain_path));
  ASSIGN_OR_RETURN(identity.key, ReadKeyFile(key_path));
  const auto certificate = ParsePem(identity.chain, PEM_read_bio_X509, X509_free);
  if (certificate == nullptr) return Invalid("{} holds no PEM certificate", Quote(chain_path));
  const OpensslKey key = ParsePrivateKey(identity.key);
  if (key == nullptr) return Invalid("{} holds no unencrypted PEM private key", Quote(key_path));
  if (X509_check_private_key(certificate.get(), key.get()) != 1) {
    return Invalid("{} is not the key of the first certificate in {}", Quote(key_path),
                   Quote(chain_path));
  }
  return identity;
}

}  // namespace scoresheet
