#pragma once

#include <grpcpp/server_context.h>

#include "absl/status/status.h"

namespace scoresheet::rpc {

// With a longer message, a failure's trailers could pass the 4 KB that nginx takes in a response's
// first headers.
inline constexpr size_t kShortMessageBytes = 400;

// The status that ends a call. A failure also leaves its trailers in `context`.
grpc::Status ToGrpcStatus(const absl::Status& status, grpc::ServerContext& context);

}  // namespace scoresheet::rpc
