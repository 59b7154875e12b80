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
#include "services/base/workloads.h"

namespace scoresheet {

// The route table: binds calls to the code that answers them. A call is named by its request's
// type.
class Routes {
 public:
  Routes(Workloads& workloads, Watchers& watchers) : workloads_(workloads), watchers_(watchers) {}

  // `handle(caller, request, reply)` runs on the transport's thread, and must not block. It gets
  // the request as a shared_ptr.
  template <typename Request, typename Handle>
  void Call(Workload& workload, Handle handle) {
    Add(Request::default_instance(), workload).call = [handle](const Caller& caller,
                                                               AnyMessage request, Reply reply) {
      handle(caller, Unbox<Request>(std::move(request)), std::move(reply));
    };
  }

  // These three answer with `answer(subject, [caller,] request)`, which may block its thread.
  // A read or a job stops when its caller leaves; a write is short, and runs to its end.
  template <typename Request>
  void Read(auto& subject, auto answer) {
    AddBlocking(Request::default_instance(), workloads_.reads, Bind<Request>(subject, answer));
  }
  template <typename Request>
  void Job(auto& subject, auto answer) {
    AddBlocking(Request::default_instance(), workloads_.jobs, Bind<Request>(subject, answer));
  }
  template <typename Request>
  void Write(auto& subject, auto answer) {
    AddBlocking(Request::default_instance(), workloads_.reads,
                Uncancellable(Bind<Request>(subject, answer)));
  }

  // These two stream the pages of `open(subject, [caller,] request)`, a Pager. While that has no
  // news, it waits for the `match` of the request or its filter, or else for any match.
  template <typename Request>
  void Pages(auto& subject, auto open) {
    AddPages<Request>(workloads_.reads, subject, open);
  }
  template <typename Request>
  void JobPages(auto& subject, auto open) {
    AddPages<Request>(workloads_.jobs, subject, open);
  }

  // A two-way stream.
  template <typename Request>
  void Sessions(Workload& workload, std::function<AnySession(const Caller&)> open) {
    Add(Request::default_instance(), workload).session = std::move(open);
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

  template <typename Request>
  static Answerer Bind(auto& subject, auto answer) {
    return [&subject, answer](const Caller& caller,
                              const Message& request) -> absl::StatusOr<AnyMessage> {
      ASSIGN_OR_RETURN(auto response, Invoke(answer, subject, caller, As<Request>(request)));
      return Box(std::move(response));
    };
  }

  template <typename Request>
  void AddPages(Workload& workload, auto& subject, auto open) {
    Add(Request::default_instance(), workload).stream =
        [this, &workload, &subject, open](const Caller& caller, const AnyMessage& boxed) {
          Request request = As<Request>(*boxed);
          std::string match;
          if constexpr (requires { request.match(); }) match = request.match();
          if constexpr (requires { request.filter().match(); }) match = request.filter().match();
          return StreamPages(Invoke(open, subject, caller, std::move(request)), workload.threads,
                             caller.requester, watchers_, match);
        };
  }

  static Answerer Uncancellable(Answerer answer);
  Method& Add(const Message& request, Workload& workload);
  void AddBlocking(const Message& prototype, Workload& workload, Answerer answer);

  Workloads& workloads_;
  Watchers& watchers_;
  std::vector<Method> methods_;
};

}  // namespace scoresheet
