#pragma once

#include <grpcpp/impl/service_type.h>

#include "services/server/api.h"

namespace scoresheet::rpc {

// One of the API's services, as gRPC wants it. It does what a generated service does, for whichever
// methods it is given.
class Service final : public grpc::Service {
 public:
  explicit Service(Api& api) : api_(api) {}

  void Add(const Method& method);

 private:
  Api& api_;
  int size_ = 0;
};

}  // namespace scoresheet::rpc
