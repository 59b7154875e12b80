#include "services/base/routes.h"

#include <cstdlib>

#include "absl/strings/strip.h"
#include "google/protobuf/descriptor.h"

namespace scoresheet {

// buf's rules hold a file to one service, and name each request for its call.
Method& Routes::Add(const Message& request) {
  const google::protobuf::Descriptor& type = *request.GetDescriptor();
  if (type.file()->service_count() != 1) {
    fmt::print(stderr, "{} must be defined in its service's own file\n", type.name());
    std::abort();
  }
  const google::protobuf::ServiceDescriptor& service = *type.file()->service(0);
  const std::string name(absl::StripSuffix(type.name(), "Request"));
  return methods_.emplace_back(Method{.descriptor = service.FindMethodByName(name),
                                      .request = &request,
                                      .path = fmt::format("/{}/{}", service.full_name(), name)});
}

decltype(Method::call) Routes::OnReaders(Answerer answer) {
  return [&readers = readers_, answer = std::move(answer)](const Caller& caller, AnyMessage request,
                                                           Reply reply) {
    readers.Post([&answer, caller, request = std::move(request), reply = std::move(reply)] {
      reply(answer(caller, *request));
    });
  };
}

}  // namespace scoresheet
