#include "tools/client/importer.h"

#include <limits>

#include "engine/core/limits.h"
#include "tests/support/testing.h"

namespace scoresheet {
namespace {

// Joins chunks as a server would, and answers each match with its id.
class EchoCall final : public ImportCall {
 public:
  struct Seen {
    size_t requests = 0;
    size_t largest_request_bytes = 0;
    std::vector<v1::ImportedMatch> matches;
  };

  // The connection drops at the request after `last_request`.
  explicit EchoCall(Seen& seen, size_t last_request = std::numeric_limits<size_t>::max())
      : seen_(seen), last_request_(last_request) {}

  bool Write(const v1::ImportMatchesRequest& request) override {
    if (++seen_.requests > last_request_) {
      Cancel();
      return false;
    }
    seen_.largest_request_bytes = std::max(seen_.largest_request_bytes, request.ByteSizeLong());
    v1::ImportMatchesResponse response;
    for (const v1::ImportedMatch& chunk : request.matches()) {
      partial_.MergeFrom(chunk);
      if (chunk.continues()) continue;
      partial_.clear_continues();
      response.add_results()->set_match(partial_.spec().match());
      seen_.matches.push_back(std::exchange(partial_, {}));
    }
    const std::scoped_lock lock(mutex_);
    responses_.push_back(response);
    changed_.notify_one();
    return true;
  }

  bool Read(v1::ImportMatchesResponse& response) override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return ended_ || !responses_.empty(); });
    if (responses_.empty()) return false;
    response = responses_.front();
    responses_.pop_front();
    return true;
  }

  void WritesDone() override { Cancel(); }

  void Cancel() override {
    const std::scoped_lock lock(mutex_);
    ended_ = true;
    changed_.notify_one();
  }

  absl::Status Finish() override {
    return seen_.requests > last_request_ ? absl::UnavailableError("dropped") : absl::OkStatus();
  }

 private:
  Seen& seen_;
  const size_t last_request_;
  v1::ImportedMatch partial_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<v1::ImportMatchesResponse> responses_;
  bool ended_ = false;
};

std::shared_ptr<v1::ImportedMatch> MatchOf(const std::string& id, int events, size_t event_bytes) {
  auto match = std::make_shared<v1::ImportedMatch>();
  match->mutable_spec()->set_match(id);
  for (int i = 0; i < events; ++i) {
    v1::NewEvent& event = *match->add_events();
    event.set_number(i + 1);
    event.mutable_action()->set_proto(std::string(event_bytes, 'x'));
  }
  return match;
}

TEST(Importer, ResultsAndStepsKeepTheirOrderAcrossRequests) {
  EchoCall::Seen seen;
  Importer importer([&] { return std::make_unique<EchoCall>(seen); });
  std::vector<std::string> order;
  std::vector<std::string> expected;
  for (int i = 0; i < 1000; ++i) {
    const std::string id = expected.emplace_back(std::to_string(i));
    if (i % 3 == 0) {
      importer.Then([&order, id] { order.push_back(id); });
    } else {
      importer.Add(MatchOf(id, 1, 10'000),
                   [&](const auto& result) { order.push_back(result.match()); });
    }
  }
  EXPECT_OK(importer.Finish());
  EXPECT_EQ(order, expected);
  EXPECT_GT(seen.requests, 5U);
  EXPECT_LT(seen.requests, 500U);
}

TEST(Importer, AMatchLargerThanARequestArrivesWhole) {
  const auto match = MatchOf("long", 1000, 10'000);
  match->set_simulated(true);
  match->mutable_result()->add_winners(1);
  EchoCall::Seen seen;
  Importer importer([&] { return std::make_unique<EchoCall>(seen); });
  int results = 0;
  importer.Add(match, [&](const auto&) { ++results; });
  EXPECT_OK(importer.Finish());
  EXPECT_EQ(results, 1);
  EXPECT_LE(seen.largest_request_bytes, limits::kRequestBytes);
  ASSERT_EQ(seen.matches.size(), 1U);
  EXPECT_TRUE(seen.matches[0].SerializeAsString() == match->SerializeAsString());
}

TEST(Importer, AnEventThatFitsNoRequestIsRefusedAndTheNextMatchGoesOn) {
  EchoCall::Seen seen;
  Importer importer([&] { return std::make_unique<EchoCall>(seen); });
  std::vector<v1::ImportResult> results;
  const auto keep = [&](const v1::ImportResult& result) { results.push_back(result); };
  importer.Add(MatchOf("huge", 1, limits::kRequestBytes), keep);
  importer.Add(MatchOf("small", 1, 1), keep);
  EXPECT_OK(importer.Finish());
  ASSERT_EQ(results.size(), 2U);
  EXPECT_REFUSED(FromError(results[0].error()), LIMIT_EXCEEDED, "an action");
  EXPECT_EQ(results[1].match(), "small");
  EXPECT_EQ(seen.matches.size(), 1U);
}

TEST(Importer, ADropStopsTheAdderAndAcknowledgesOnlyWhatWasAnswered) {
  EchoCall::Seen seen;
  Importer importer([&] { return std::make_unique<EchoCall>(seen, /*last_request=*/2); },
                    {.patience = {}});
  size_t results = 0;
  const auto match = MatchOf("m", 10, 10'000);
  while (importer.Add(match, [&](const auto&) { ++results; })) continue;
  EXPECT_TRUE(absl::IsUnavailable(importer.Finish()));
  EXPECT_GT(results, 0U);
  EXPECT_EQ(results, seen.matches.size());
}

TEST(Importer, AfterEachDropItSendsAgainWhatWasUnanswered) {
  EchoCall::Seen seen;
  int calls = 0;
  Importer importer(
      [&] {
        ++calls;
        return std::make_unique<EchoCall>(seen, /*last_request=*/seen.requests + 3);
      },
      {.first_pause = {}});
  std::vector<std::string> order;
  std::vector<std::string> expected;
  for (int i = 0; i < 50; ++i) {  // Every tenth travels in chunks, so a drop can split it.
    importer.Add(MatchOf(expected.emplace_back(std::to_string(i)), i % 10 == 0 ? 150 : 10, 10'000),
                 [&](const auto& result) { order.push_back(result.match()); });
  }
  EXPECT_OK(importer.Finish());
  EXPECT_EQ(order, expected);
  EXPECT_GT(calls, 2);
}

}  // namespace
}  // namespace scoresheet
