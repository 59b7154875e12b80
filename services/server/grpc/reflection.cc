#include "services/server/grpc/reflection.h"

#include <set>
#include <string>

#include "google/protobuf/descriptor.pb.h"
#include "grpc/health/v1/health.pb.h"
#include "grpc/reflection/v1alpha/reflection.pb.h"

namespace scoresheet::rpc {
namespace {

using google::protobuf::FileDescriptor;
using grpc::reflection::v1alpha::ServerReflectionRequest;
using grpc::reflection::v1alpha::ServerReflectionResponse;

void AddWithImports(const FileDescriptor& file, std::set<const FileDescriptor*>& added,
                    ServerReflectionResponse& response) {
  if (!added.insert(&file).second) return;
  google::protobuf::FileDescriptorProto proto;
  file.CopyTo(&proto);
  response.mutable_file_descriptor_response()->add_file_descriptor_proto(proto.SerializeAsString());
  for (int i = 0; i < file.dependency_count(); ++i)
    AddWithImports(*file.dependency(i), added, response);
}

class ReflectionSession final : public Session {
 public:
  explicit ReflectionSession(const Api& api) {
    for (const Method& method : api.methods())
      services_.insert(method.descriptor->service()->full_name());
    for (const auto* type : {grpc::health::v1::HealthCheckRequest::descriptor(),
                             ServerReflectionRequest::descriptor()}) {
      services_.insert(type->file()->service(0)->full_name());
    }
  }

  void Handle(AnyMessage boxed, Reply reply) override {
    const auto& request = As<ServerReflectionRequest>(*boxed);
    const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
    const FileDescriptor* file =
        request.has_file_by_filename()
            ? pool.FindFileByName(request.file_by_filename())
            : pool.FindFileContainingSymbol(request.file_containing_symbol());
    ServerReflectionResponse response;
    response.set_valid_host(request.host());
    *response.mutable_original_request() = request;
    if (request.has_list_services()) {
      for (const std::string& name : services_) {
        response.mutable_list_services_response()->add_service()->set_name(name);
      }
    } else if (file != nullptr) {
      std::set<const FileDescriptor*> added;
      AddWithImports(*file, added, response);
    } else if (pool.FindMessageTypeByName(request.all_extension_numbers_of_type()) != nullptr) {
      // No message has extensions.
      response.mutable_all_extension_numbers_response()->set_base_type_name(
          request.all_extension_numbers_of_type());
    } else {
      response.mutable_error_response()->set_error_code(
          static_cast<int>(absl::StatusCode::kNotFound));
      response.mutable_error_response()->set_error_message("there is no such file or symbol");
    }
    reply(Box(std::move(response)));
  }

 private:
  std::set<std::string> services_;
};

}  // namespace

const Method& ReflectionMethod() {
  static const auto& method =
      *new Method{.request = &ServerReflectionRequest::default_instance(),
                  .path = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"};
  return method;
}

AnySession DescribeServices(const Api& api) { return std::make_unique<ReflectionSession>(api); }

}  // namespace scoresheet::rpc
