// Keys and certificates in files.

#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace scoresheet {

using OpensslKey = std::shared_ptr<EVP_PKEY>;

absl::StatusOr<std::string> ReadKeyFile(const std::string& path);

// Null if `pem` holds no such key.
OpensslKey ParsePublicKey(const std::string& pem);
OpensslKey ParsePrivateKey(const std::string& pem);

// A server's certificate chain and private key, in PEM.
struct TlsIdentity {
  // Checks that the two belong together. gRPC and libmicrohttpd would fail without saying why.
  static absl::StatusOr<TlsIdentity> Read(const std::string& chain_path,
                                          const std::string& key_path);

  std::string chain;  // Its own certificate first.
  std::string key;
};

}  // namespace scoresheet
