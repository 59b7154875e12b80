#pragma once

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "services/base/erased.h"
#include "services/base/method.h"
#include "services/base/paged_stream.h"
#include "services/matches/service_context.h"

namespace scoresheet {

// Binds calls to the code that answers them. A call is named by its request's type.
class Routes {
 public:
  explicit Routes(Backend& backend) : backend_(backend) {}

  // `handle(caller, request, reply)` runs on the transport's thread, and must not block. It gets
  // the request as a shared_ptr.
  template <typename Request, typename Response, typename Handle>
  void Call(Handle handle) {
    Add(Request::default_instance()).call = [handle](const Caller& caller, AnyMessage request,
                                                     Reply<AnyMessage> reply) {
      handle(caller, Unbox<Request>(std::move(request)), Typed<Response>(std::move(reply)));
    };
  }

  // Answers with `answer(subject, [caller,] request)`, on a reader's thread, which it may block.
  template <typename Request, typename Subject, typename Answer>
  void Read(Subject& subject, Answer answer) {
    Add(Request::default_instance()).call =
        OnReaders([&subject, answer](const Caller& caller,
                                     const Message& request) -> absl::StatusOr<AnyMessage> {
          ASSIGN_OR_RETURN(auto response, Invoke(answer, subject, caller, As<Request>(request)));
          return Box(std::move(response));
        });
  }

  // Streams the pages of `open(subject, [caller,] request)`, a Pager. While that has no news, it
  // waits for the request's `match`, or for any match if there is no such field.
  template <typename Request, typename Subject, typename Open>
  void Pages(Subject& subject, Open open) {
    Add(Request::default_instance()).stream = [&backend = backend_, &subject, open](
                                                  const Caller& caller, const AnyMessage& boxed) {
      Request request = As<Request>(*boxed);
      std::string match;
      if constexpr (requires { request.match(); }) match = request.match();
      return Drive(backend, Invoke(open, subject, caller, std::move(request)), match);
    };
  }

  // A two-way stream, served by `open(caller)`, a Session.
  template <typename Request, typename Open>
  void Sessions(Open open) {
    Add(Request::default_instance()).session = [open](const Caller& caller) {
      return Erase(open(caller));
    };
  }

  std::vector<Method> Take() && { return std::move(methods_); }

 private:
  using Answerer = std::function<absl::StatusOr<AnyMessage>(const Caller&, const Message&)>;

  template <typename Function, typename Subject, typename Request>
  static auto Invoke(Function function, Subject& subject, const Caller& caller, Request&& request) {
    if constexpr (std::is_invocable_v<Function, Subject&, const Caller&, Request>) {
      return std::invoke(function, subject, caller, std::forward<Request>(request));
    } else {
      return std::invoke(function, subject, std::forward<Request>(request));
    }
  }

  template <typename Response>
  static AnyStream Drive(Backend& backend, std::unique_ptr<Pager<Response>> pager,
                         const std::string& match) {
    return std::make_shared<ErasedStream<Response>>(std::make_shared<PagedStream<Response>>(
        std::move(pager), backend.readers, backend.watchers, match));
  }

  Method& Add(const Message& request);
  decltype(Method::call) OnReaders(Answerer answer);

  Backend& backend_;
  std::vector<Method> methods_;
};

// One for each group of calls, in a file of its own.
absl::Status RouteLog(Backend& backend, Routes& routes);
absl::Status RouteReplay(Backend& backend, Routes& routes);
absl::Status RouteTelemetry(Backend& backend, Routes& routes);
absl::Status RouteDeterminism(Backend& backend, Routes& routes);
absl::Status RouteSummaries(Backend& backend, Routes& routes);
absl::Status RoutePreview(Backend& backend, Routes& routes);
absl::Status RouteSupport(Backend& backend, Routes& routes);
absl::Status RouteEvidence(Backend& backend, Routes& routes);
absl::Status RouteOperations(Backend& backend, Routes& routes);  // After RouteSummaries.
absl::Status RouteRules(Backend& backend, Routes& routes);
absl::Status RouteLibrary(Backend& backend, Routes& routes);

}  // namespace scoresheet
