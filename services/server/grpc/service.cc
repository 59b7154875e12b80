#include "services/server/grpc/service.h"

#include <grpcpp/impl/codegen/server_callback_handlers.h>

#include "services/server/grpc/reactors.h"

namespace scoresheet::rpc {

void Service::Add(const Method& method) {
  namespace internal = grpc::internal;
  using Bytes = grpc::ByteBuffer;
  const auto add = [&](internal::RpcMethod::RpcType type, internal::MethodHandler* handler) {
    AddMethod(new internal::RpcServiceMethod(method.path.c_str(), type, nullptr));
    MarkMethodRawCallback(size_++, handler);
  };

  if (method.call) {
    add(internal::RpcMethod::NORMAL_RPC,
        new internal::CallbackUnaryHandler<Bytes, Bytes>(
            [this, &method](Context* context, const Bytes* request, Bytes* response) {
              return ServeCall(context, api_, method, *request, response);
            }));
  } else if (method.stream) {
    add(internal::RpcMethod::SERVER_STREAMING,
        new internal::CallbackServerStreamingHandler<Bytes, Bytes>(
            [this, &method](Context* context, const Bytes* request) {
              return ServeStream(context, api_, method, *request);
            }));
  } else {
    add(internal::RpcMethod::BIDI_STREAMING,
        new internal::CallbackBidiHandler<Bytes, Bytes>(
            [this, &method](Context* context) { return ServeSession(context, api_, method); }));
  }
}

}  // namespace scoresheet::rpc
