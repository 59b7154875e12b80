#pragma once

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/core/status.h"
#include "services/base/method.h"
#include "services/base/paged_stream.h"

namespace scoresheet {

// The route table: binds calls to the code that answers them. A call is named by its request's
// type.
class Routes {
 public:
  Routes(Executor& readers, Watchers& watchers) : readers_(readers), watchers_(watchers) {}

  // `handle(caller, request, reply)` runs on the transport's thread, and must not block. It gets
  // the request as a shared_ptr.
  template <typename Request, typename Handle>
  void Call(Handle handle) {
    Add(Request::default_instance()).call = [handle](const Caller& caller, AnyMessage request,
                                                     Reply reply) {
      handle(caller, Unbox<Request>(std::move(request)), std::move(reply));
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
    Add(Request::default_instance()).stream = [this, &subject, open](const Caller& caller,
                                                                     const AnyMessage& boxed) {
      Request request = As<Request>(*boxed);
      std::string match;
      if constexpr (requires { request.match(); }) match = request.match();
      return StreamPages(Invoke(open, subject, caller, std::move(request)), readers_, watchers_,
                         match);
    };
  }

  // A two-way stream.
  template <typename Request>
  void Sessions(std::function<AnySession(const Caller&)> open) {
    Add(Request::default_instance()).session = std::move(open);
  }

  std::vector<Method>& methods() { return methods_; }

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

  Method& Add(const Message& request);
  decltype(Method::call) OnReaders(Answerer answer);

  Executor& readers_;
  Watchers& watchers_;
  std::vector<Method> methods_;
};

}  // namespace scoresheet
