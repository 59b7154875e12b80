#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "scoresheet/v1/calls.h"
#include "services/server/api.h"
#include "tests/support/testing.h"

namespace scoresheet::test {

void FillFromJson(std::string_view json, google::protobuf::Message& message);

template <typename T>
T FromJson(std::string_view json) {
  T message;
  FillFromJson(json, message);
  return message;
}

// The result that `start` is going to hand to its reply. A null response is a Result made of
// nothing.
template <typename Response, typename Result = Response>
std::future<absl::StatusOr<Result>> Later(const std::function<void(Reply)>& start) {
  const auto promise = std::make_shared<std::promise<absl::StatusOr<Result>>>();
  auto future = promise->get_future();
  start([promise](absl::StatusOr<AnyMessage> response) {
    if (!response.ok()) return promise->set_value(response.status());
    promise->set_value(*response ? Result(As<Response>(**response)) : Result());
  });
  return future;
}

template <typename Request>
const Method& MethodOf(const Api& api) {
  return *api.Find(CallOf<Request>::kPath);
}

// Starts a unary call.
template <typename Request>
auto Start(Api& api, const Request& request, std::string_view token = "") {
  return Later<ResponseTo<Request>>([&](auto reply) {
    api.Call(MethodOf<Request>(api), {token}, Box(request), std::move(reply));
  });
}

// Sends one request of a two-way stream, and waits for its response.
template <typename Request>
auto Exchange(const AnySession& session, const Request& request) {
  return Later<ResponseTo<Request>>(
             [&](auto reply) { session->Handle(Box(request), std::move(reply)); })
      .get();
}

// The responses of a streaming call.
template <typename Request>
class Pages {
 public:
  using Response = ResponseTo<Request>;

  Pages(Api& api, const Request& request, std::string_view token = "")
      : stream_(Must(api.OpenStream(MethodOf<Request>(api), {token}, Box(request)))) {}

  auto Next() const {
    return Later<Response, std::optional<Response>>(
        [&](Reply reply) { stream_->Next(std::move(reply)); });
  }

  std::vector<Response> Drain() const {
    std::vector<Response> pages;
    while (auto page = Must(Next().get())) pages.push_back(*std::move(page));
    return pages;
  }

  void Cancel() const { stream_->Cancel(); }

 private:
  AnyStream stream_;
};

v1::NewEvent Move(Seat seat, uint32_t number, std::string_view move);

// A chess game in which the knights go out and back for so many turns, a second apart.
v1::ImportedMatch KnightDance(std::string_view id, uint32_t turns);

// A relics run in which the ogre sets off the Prism on turn 5, and wins on turn 11.
v1::ImportedMatch PrismRun(std::string_view id, int turns);

// A real RocksDB store, unless $TEST_IN_MEMORY is set, as it is for TSan.
std::unique_ptr<Store> OpenTestStore(const std::filesystem::path& dir);

// The API on such a store, with a clock that the test sets.
class Service {
 public:
  explicit Service(Registry registry);
  Service();

  // Closes the API and the store, and opens them again.
  void Restart(std::optional<Registry> registry = std::nullopt, int64_t downtime_ms = 0);

  // Another server on the same store.
  std::unique_ptr<Api> OpenApi(size_t cached_matches = 100);

  template <typename Request>
  auto Call(const Request& request) {
    return Start(*api_, request).get();
  }
  template <typename Request>
  Pages<Request> Stream(const Request& request) {
    return Pages(*api_, request);
  }
  template <typename Request>
  AnySession Open() {
    return Must(api_->OpenSession(MethodOf<Request>(*api_), {}));
  }

  absl::StatusOr<v1::CreateMatchResponse> Create(std::string_view spec_json);
  absl::StatusOr<v1::AppendResponse> Append(std::string_view match,
                                            const std::vector<v1::NewEvent>& events);
  absl::StatusOr<v1::AppendResponse> Send(std::string_view match, std::string_view event_json);
  absl::StatusOr<v1::ImportResult> Import(const v1::ImportedMatch& match);
  absl::StatusOr<v1::GetStateResponse> State(std::string_view request_json);
  std::vector<v1::Event> Events(std::string_view match,
                                std::string_view viewer_json = R"({"auditor":{}})");

  // The last step of verifying everything, with the failures of all steps.
  v1::VerifyResponse VerifyAll();

  Api& api() { return *api_; }
  Store& store() { return *store_; }
  void Wait(int64_t ms) { now_ms_ += ms; }

 private:
  ScratchDir dir_;
  std::atomic<int64_t> now_ms_ = 1'800'000'000'000;
  Registry registry_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Api> api_;
};

v1::AppendRequest AppendOf(std::string_view match, const std::vector<v1::NewEvent>& events);

}  // namespace scoresheet::test
