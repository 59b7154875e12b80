#include "tools/client/writer.h"

#include <atomic>
#include <future>
#include <latch>
#include <map>
#include <numeric>

#include "engine/core/limits.h"
#include "tests/tools/client/tally.h"
#include "tools/client/follow.h"

namespace scoresheet {
namespace {

using test::Must;
using testing::ElementsAre;
using Code = absl::StatusCode;
using Writing = test::TallyTest;

TEST(Client, RefusesAnAddressThatIsEmptyOrAUrl) {
  for (const char* address : {"", "http://127.0.0.1:1", "https://127.0.0.1:1"}) {
    EXPECT_EQ(Client::Open(address).status().code(), Code::kInvalidArgument) << address;
  }
}

std::vector<int> CountTo(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void WaitUntil(const std::function<bool()>& done) {
  while (!done()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

TEST_F(Writing, PlayGoesOnThroughKillsAndEachActionIsStoredAndFollowedOnce) {
  constexpr int kMatches = 40;
  constexpr int kKills = 3;
  std::atomic<int> outages = 0;
  Writer writer(client_, {.retry = {.on_outage = [&](const auto&) { ++outages; }}});
  std::vector<MatchWriter> matches;
  matches.reserve(kMatches);
  for (int i = 0; i < kMatches; ++i) matches.push_back(Must(writer.Create(Spec(""))));

  std::map<std::string, std::vector<int>> followed;
  std::atomic<int> seen = 0;
  std::jthread follower([&](const std::stop_token& stop) {
    const auto take = [&](v1::StreamFeedResponse&& page) {
      for (const v1::FeedItem& item : page.items()) {
        if (item.has_event()) followed[item.match()].push_back(AmountOf(item.event()));
        if (item.has_event()) ++seen;
      }
      return absl::OkStatus();
    };
    EXPECT_EQ(Follow(client_, v1::StreamFeedRequest(), take, nullptr, stop).code(),
              Code::kCancelled);
  });

  // Each answer sends the next action, and the matches keep from one to four in flight.
  std::vector<int> sent(kMatches);
  std::mutex sending;
  std::atomic<int> stored = 0;
  std::atomic<bool> playing = true;
  std::function<void(int)> play = [&](int i) {
    const std::scoped_lock lock(sending);
    const int amount = sent[i]++;
    EXPECT_OK(matches[i].Send(Add(amount % 2, amount), [&, i](const auto& receipt) {
      EXPECT_OK(receipt);
      ++stored;
      if (playing && receipt.ok()) play(i);
    }));
  };
  for (int i = 0; i < kMatches; ++i) {
    for (int depth = 0; depth <= i % 4; ++depth) play(i);
  }
  for (int kill = 0; kill <= kKills; ++kill) {
    WaitUntil([&, goal = stored + 500] { return HasFailure() || (stored >= goal && seen > 0); });
    if (kill == kKills) break;
    server_.Kill();
    server_.Start();
  }
  playing = false;
  writer.Flush();
  WaitUntil([&] { return HasFailure() || seen >= stored; });
  follower.request_stop();
  follower.join();

  EXPECT_GE(outages, 1);
  for (int i = 0; i < kMatches; ++i) {
    EXPECT_EQ(Logged(matches[i].id()), CountTo(sent[i]));
    EXPECT_EQ(followed[matches[i].id()], CountTo(sent[i]));
  }
}

TEST_F(Writing, ARefusalStopsTheEventsBehindItAndNoOtherMatch) {
  Writer writer(client_);
  MatchWriter match = Must(writer.Create(Spec("m")));
  MatchWriter other = Must(writer.Create(Spec("other")));
  std::vector<Code> codes;
  // Sent from a callback, so that all are queued before any is answered.
  ASSERT_OK(other.Send(Add(0, 7), [&](const auto&) {
    for (const auto& event : {Add(0, 1), Add(1, 2), Add(0, -1), Add(1, 3), Add(0, 4)}) {
      EXPECT_OK(match.Send(event, [&](const auto& r) { codes.push_back(r.status().code()); }));
    }
    EXPECT_OK(other.Send(Add(0, 8)));
    EXPECT_EQ(other.Append(Add(0, 9)).status().code(), Code::kFailedPrecondition);
  }));
  writer.Flush();
  EXPECT_THAT(codes, ElementsAre(Code::kOk, Code::kOk, Code::kFailedPrecondition, Code::kAborted,
                                 Code::kAborted));
  EXPECT_REFUSED(match.Flush(), ILLEGAL_EVENT, "only upwards");
  EXPECT_REFUSED(match.Send(Add(1, 5)), ILLEGAL_EVENT, "only upwards");

  match.Continue();
  EXPECT_EQ(Must(match.Append(Add(0, 6))).events(), 3U);
  EXPECT_THAT(Logged("m"), ElementsAre(1, 2, 6));
  EXPECT_THAT(Logged("other"), ElementsAre(7, 8));
}

TEST_F(Writing, AppendGoesOnAfterEachKindOfRefusal) {
  Writer writer(client_);
  MatchWriter match = Must(writer.Create(Spec("m")));
  EXPECT_REFUSED(match.Append(Add(0, -1)), ILLEGAL_EVENT, "only upwards");
  EXPECT_REFUSED(match.Append(Add(UINT32_MAX, 1)), INVALID_REQUEST, "no seat");
  EXPECT_REFUSED(match.Append(Act(0, "\xff")), INVALID_REQUEST, "UTF-8");
  EXPECT_REFUSED(match.Append(Act(0, std::string(limits::kRequestBytes, ' '))), LIMIT_EXCEEDED, "");
  EXPECT_REFUSED(match.Append(Add(0, 1), /*expected_events=*/5), STALE_STATE, "");
  EXPECT_OK(match.Append(Add(0, 1), /*expected_events=*/0));
  EXPECT_TRUE(Must(match.Append(Resign(1))).finished());
}

TEST_F(Writing, ANewProcessTakesUpEachSendersNumbers) {
  v1::NewEvent referee = Add(0, 1);
  referee.set_sender(v1::SENDER_REFEREE);
  for (int run = 0; run < 3; ++run) {
    Writer writer(client_);
    MatchWriter match = Must(run < 2 ? writer.Create(Spec("m")) : writer.Resume("m"));
    for (const auto& event : {referee, Add(1, 2), Add(1, 2)}) ASSERT_OK(match.Append(event));
  }
  EXPECT_THAT(Logged("m"), ElementsAre(1, 2, 2, 1, 2, 2, 1, 2, 2));
  EXPECT_REFUSED(Writer(client_).Resume("none"), UNKNOWN_MATCH, "none");
}

TEST_F(Writing, AfterGivingUpOnlyResumeGoesOn) {
  Writer impatient(client_, {.retry = {.patience = std::chrono::milliseconds(100)}});
  MatchWriter match = Must(impatient.Create(Spec("m")));
  server_.Kill();
  EXPECT_EQ(match.Append(Add(0, 1)).status().code(), Code::kUnavailable);
  server_.Start();
  Writer patient(client_);
  EXPECT_OK(Must(patient.Resume("m")).Append(Add(0, 2)));
  EXPECT_EQ(match.Append(Add(0, 3)).status().code(), Code::kUnavailable);
  EXPECT_THAT(Logged("m"), ElementsAre(2));
}

TEST_F(Writing, AFullBufferHoldsTheSenderBackAndClosingAnswersEveryEvent) {
  std::latch outage(1);
  auto writer = std::make_unique<Writer>(
      client_, WriterOptions{.retry = {.on_outage = [&](const auto&) { outage.count_down(); }},
                             .buffer_bytes = 1000});
  MatchWriter match = Must(writer->Create(Spec("m")));
  server_.Kill();
  std::atomic<int> queued = 0;
  std::atomic<int> cancelled = 0;
  std::thread sender([&] {
    const auto count = [&](const auto& r) { cancelled += absl::IsCancelled(r.status()) ? 1 : 0; };
    while (queued < 1000 && match.Send(Add(0, 1), count).ok()) ++queued;
  });
  outage.wait();
  writer.reset();
  sender.join();
  EXPECT_THAT(queued.load(), testing::AllOf(testing::Ge(1), testing::Le(4)));
  EXPECT_EQ(cancelled, queued);
}

// Passes a real call on, but turns the first results of the first call into `reason`, after the
// server has stored them.
class LyingCall final : public AppendCall {
 public:
  LyingCall(std::unique_ptr<AppendCall> real, std::optional<v1::Reason> reason)
      : real_(std::move(real)), reason_(reason) {}

  bool Write(const v1::AppendStreamRequest& request) override { return real_->Write(request); }
  bool Read(v1::AppendStreamResponse& response) override {
    if (!real_->Read(response)) return false;
    for (v1::AppendResult& result : *response.mutable_results()) {
      if (reason_) *result.mutable_error() = ToError(MakeError(*reason_, "try again"));
    }
    return true;
  }
  void WritesDone() override { real_->WritesDone(); }
  void Cancel() override { real_->Cancel(); }
  absl::Status Finish() override { return real_->Finish(); }

 private:
  std::unique_ptr<AppendCall> real_;
  std::optional<v1::Reason> reason_;
};

TEST_F(Writing, ATransientResultIsRetriedUnderTheSameNumber) {
  Must(Writer(client_).Create(Spec("m")));
  const std::optional<v1::Reason> lies[] = {v1::REASON_OUTCOME_UNKNOWN, v1::REASON_OVERLOADED, {}};
  int calls = 0;
  AppendPipe pipe([&] { return std::make_unique<LyingCall>(client_.OpenAppends(), lies[calls++]); },
                  {}, limits::kMiB);
  const auto entry = std::make_shared<AppendPipe::Entry>(AppendPipe::Entry{SendQueue("m", {})});
  for (const int amount : {1, 1, 2}) ASSERT_OK(pipe.Send(entry, {Add(0, amount)}));
  EXPECT_OK(pipe.Flush(*entry));
  EXPECT_EQ(calls, 3);
  EXPECT_THAT(Logged("m"), ElementsAre(1, 1, 2));
}

TEST(Backoff, PausesDoubleUpToTheLongestAndOnlyForTransientFailures) {
  Backoff backoff({.patience = RetryOptions::kForEver});
  EXPECT_EQ(backoff.After(Refuse(v1::REASON_LIMIT_EXCEEDED, "too big")), std::nullopt);
  for (const int most : {50, 100, 200, 400, 800, 1600, 2000, 2000}) {
    const auto pause = backoff.After(absl::UnavailableError("away"));
    EXPECT_THAT(pause.value_or(std::chrono::milliseconds(0)).count(),
                testing::AllOf(testing::Ge(most / 2), testing::Le(most)));
  }
}

}  // namespace
}  // namespace scoresheet
