#include "services/base/routes.h"

#include <cstdlib>

#include "absl/strings/strip.h"
#include "google/protobuf/descriptor.h"

namespace scoresheet {

// buf's rules hold a file to one service, and name each request for its call.
Method& Routes::Add(const Message& request, Workload& workload) {
  const google::protobuf::Descriptor& type = *request.GetDescriptor();
  if (type.file()->service_count() != 1) {
    fmt::print(stderr, "{} must be defined in its service's own file\n", type.name());
    std::abort();
  }
  const google::protobuf::ServiceDescriptor& service = *type.file()->service(0);
  const std::string name(absl::StripSuffix(type.name(), "Request"));
  return methods_.emplace_back(Method{.descriptor = service.FindMethodByName(name),
                                      .request = &request,
                                      .path = fmt::format("/{}/{}", service.full_name(), name),
                                      .workload = &workload});
}

Routes::Answerer Routes::Uncancellable(Answerer answer) {
  return [answer = std::move(answer)](const Caller& caller, const Message& request) {
    const Requester patient = caller.requester.Uncancellable();
    const RequesterScope scope(patient);
    return answer(caller, request);
  };
}

void Routes::AddBlocking(const Message& prototype, Workload& workload, Answerer answer) {
  // An answer that was cancelled halfway may lack something, and not say so.
  const auto unless_cancelled = [answer = std::move(answer)](
                                    const Caller& caller,
                                    const Message& request) -> absl::StatusOr<AnyMessage> {
    RETURN_IF_ERROR(CheckCancelled());
    absl::StatusOr<AnyMessage> response = answer(caller, request);
    RETURN_IF_ERROR(CheckCancelled());
    return response;
  };
  Add(prototype, workload).call = [&workload, unless_cancelled](const Caller& caller,
                                                                AnyMessage request, Reply reply) {
    workload.threads.Post(
        caller.requester,
        [&unless_cancelled, caller, request = std::move(request), reply = std::move(reply)] {
          reply(unless_cancelled(caller, *request));
        });
  };
}

}  // namespace scoresheet
