// gRPC's server reflection, for tools such as grpcurl. gRPC's own lists only generated services.

#pragma once

#include "services/server/api.h"

namespace scoresheet::rpc {

// Only its path and its request's prototype are set.
const Method& ReflectionMethod();

AnySession DescribeServices(const Api& api);

}  // namespace scoresheet::rpc
