// One gRPC reactor for each shape of method. None blocks a thread. They take bytes and decode for
// themselves, because gRPC reports a request that it cannot decode as the end of its stream.

#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include "services/server/api.h"

namespace scoresheet::rpc {

using Context = grpc::CallbackServerContext;
using WriteReactor = grpc::ServerWriteReactor<grpc::ByteBuffer>;
using BidiReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

grpc::ServerUnaryReactor* ServeCall(Context* context, Api& api, const Method& method,
                                    const grpc::ByteBuffer& request, grpc::ByteBuffer* response);
WriteReactor* ServeStream(Context* context, Api& api, const Method& method,
                          const grpc::ByteBuffer& request);
BidiReactor* ServeSession(Context* context, Api& api, const Method& method);

}  // namespace scoresheet::rpc
