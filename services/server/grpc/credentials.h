#pragma once

#include <grpcpp/security/server_credentials.h>

#include <memory>

#include "services/server/tls_certificate.h"

namespace scoresheet::rpc {

// Gives each new connection the current certificate. Without one, there is no TLS.
std::shared_ptr<grpc::ServerCredentials> CredentialsFor(
    std::shared_ptr<const TlsCertificate> certificate);

}  // namespace scoresheet::rpc
