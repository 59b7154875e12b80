#include "services/signing/ed25519.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "absl/strings/escaping.h"
#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "services/base/pem.h"
#include "services/base/secrets.h"

namespace scoresheet {
namespace {

constexpr size_t kSignatureBytes = 64;

template <auto kFree>
struct FreeWith {
  void operator()(auto* object) const {
    kFree(object);
    ERR_clear_error();  // Errors left by a bad signature would confuse TLS on this thread.
  }
};
using Buffer = std::unique_ptr<BIO, FreeWith<BIO_free>>;
using DigestContext = std::unique_ptr<EVP_MD_CTX, FreeWith<EVP_MD_CTX_free>>;

// For calls that fail only when memory runs out.
void CheckOpenssl(int result) {
  if (result != 1) std::abort();
}

const uint8_t* UnsignedData(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.data());
}

OpensslKey ToOpensslPrivateKey(const Bytes32& secret) {
  return {EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, secret.data(), secret.size()),
          EVP_PKEY_free};
}

OpensslKey ToOpensslPublicKey(const PublicKey& key) {
  return {EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, key.data(), key.size()),
          EVP_PKEY_free};
}

bool IsEd25519(const OpensslKey& key) {
  return key && EVP_PKEY_get_id(key.get()) == EVP_PKEY_ED25519;
}

Bytes32 RawKeyBytes(const OpensslKey& key, decltype(EVP_PKEY_get_raw_public_key) get) {
  Bytes32 bytes{};
  size_t size = bytes.size();
  CheckOpenssl(get(key.get(), bytes.data(), &size));
  return bytes;
}

std::string BufferText(const Buffer& buffer) {
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(buffer.get(), &text);
  return {text, size};
}

}  // namespace

KeyPair::KeyPair(const Bytes32& secret)
    : secret_(secret),
      public_key_(RawKeyBytes(ToOpensslPrivateKey(secret), EVP_PKEY_get_raw_public_key)) {}

KeyPair KeyPair::Generate() { return KeyPair(*ToBytes32(SecureRandomBytes(32))); }

absl::StatusOr<KeyPair> KeyPair::FromPem(std::string_view pem) {
  const OpensslKey key = ParsePrivateKey(std::string(pem));
  if (!IsEd25519(key)) {
    return Invalid(
        "it is not an unencrypted Ed25519 private key in PEM; make one with `openssl genpkey "
        "-algorithm ed25519`");
  }
  return KeyPair(RawKeyBytes(key, EVP_PKEY_get_raw_private_key));
}

std::string KeyPair::ToPem() const {
  const Buffer buffer(BIO_new(BIO_s_mem()));
  CheckOpenssl(PEM_write_bio_PrivateKey(buffer.get(), ToOpensslPrivateKey(secret_).get(), nullptr,
                                        nullptr, 0, nullptr, nullptr));
  return BufferText(buffer);
}

std::string KeyPair::Sign(std::string_view message) const {
  const DigestContext context(EVP_MD_CTX_new());
  CheckOpenssl(EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr,
                                  ToOpensslPrivateKey(secret_).get()));
  std::array<uint8_t, kSignatureBytes> signature{};
  size_t size = signature.size();
  CheckOpenssl(EVP_DigestSign(context.get(), signature.data(), &size, UnsignedData(message),
                              message.size()));
  return std::string(AsBytes(signature));
}

bool IsSignature(std::string_view signature, std::string_view message, const PublicKey& key) {
  const DigestContext context(EVP_MD_CTX_new());
  return EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr,
                              ToOpensslPublicKey(key).get()) == 1 &&
         EVP_DigestVerify(context.get(), UnsignedData(signature), signature.size(),
                          UnsignedData(message), message.size()) == 1;
}

std::string PublicPem(const PublicKey& key) {
  const Buffer buffer(BIO_new(BIO_s_mem()));
  CheckOpenssl(PEM_write_bio_PUBKEY(buffer.get(), ToOpensslPublicKey(key).get()));
  return BufferText(buffer);
}

absl::StatusOr<std::vector<PublicKey>> ReadPublicPems(std::string_view text) {
  constexpr std::string_view kPemHeader = "-----BEGIN PUBLIC KEY-----";
  std::vector<PublicKey> keys;
  for (size_t at = text.find(kPemHeader); at != std::string_view::npos;) {
    const size_t next = text.find(kPemHeader, at + 1);
    const OpensslKey key = ParsePublicKey(std::string(text.substr(at, next - at)));
    if (!IsEd25519(key)) {
      return Invalid("key {} in it is damaged, or is not Ed25519", keys.size() + 1);
    }
    keys.push_back(RawKeyBytes(key, EVP_PKEY_get_raw_public_key));
    at = next;
  }
  if (keys.empty()) return Invalid("it holds no public key in PEM, as `scoresheet key` prints it");
  return keys;
}

std::string KeyName(const PublicKey& key) {
  return absl::BytesToHexString(std::string(AsBytes(key).substr(0, 8)));
}

}  // namespace scoresheet
