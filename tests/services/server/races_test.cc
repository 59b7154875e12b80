// The whole server, with everything going on at once. These are TSan's main fare.

#include <fstream>
#include <list>
#include <thread>

#include "absl/strings/str_replace.h"
#include "engine/games/builtin.h"
#include "services/access/token.h"
#include "services/matches/index/format.h"
#include "services/server/grpc/server.h"
#include "services/server/http/server.h"
#include "tests/services/harness/service.h"
#include "tests/services/server/http_call.h"
#include "tools/client/follow.h"
#include "tools/client/writer.h"

namespace scoresheet::test {
namespace {

using testing::HasSubstr;

struct Step {
  const char* method;
  const char* request;  // $ stands for the match.
  const char* refusal = nullptr;
};

// A match from its creation to the erasure of its player, by way of most of the API.
constexpr Step kLife[] = {
    {"CreateMatch", R"({"spec":{"match":"$","game":"chess","players":["$-ann","bo"]}})"},
    {"Append", R"({"match":"$","events":[{"number":1,"action":{"json":"{\"move\":\"e4\"}"}}]})"},
    {"Append", R"({"match":"$","events":[{"number":2,"action":{"json":"{\"move\":\"e5\"}"}}]})",
     "ILLEGAL_EVENT"},
    {"AppendStream", R"({"appends":[{"match":"$","events":[{"number":2,"propose":{}}]}]})"},
    {"ReportViews", R"({"match":"$","reports":[{"turn":1,"hash":"9f"}]})"},
    {"IssueToken", R"({"match":"$","seat":0})"},
    {"GetState", R"({"match":"$","legal_actions":true})"},
    {"ForkMatch", R"({"match":"$"})"},
    {"OpenDispute", R"({"match":"$","ticket":"t","note":"$-ann cheats"})"},
    {"EndMatch", R"({"match":"$","end":{"reason":"END_REASON_DECLARED","winners":[0]}})"},
    {"AddDisputeNote", R"({"match":"$","ticket":"t","note":"no"})"},
    {"ListAttempts", R"({"match":"$"})"},
    {"ListMatches", R"({"filter":{"player":"bo"}})"},
    {"QueryStats", R"({"filter":{"game":"chess"},"wait":true})"},
    {"ResolveDispute",
     R"({"match":"$","ticket":"t","verdict":{"finding":"FINDING_UPHELD","void_match":true}})"},
    {"SignReceipt", R"({"match":"$"})"},
    {"ExportCase", R"({"match":"$"})"},
    {"RotateSigningKey", "{}"},
    {"ExplainTurn", R"({"match":"$","turn":1})"},
    {"Preview", R"({"match":"$","profile":{"json":"{}"}})"},
    {"Verify", R"({"matches":["$"]})"},
    {"SaveProfile", R"({"owner":"bo","name":"$","game":"chess"})"},
    {"ListAccessLog", R"({"match":"$"})"},
    {"Rebuild", "{}"},
    {"ErasePlayer", R"({"player":"$-ann","skip_compaction":true})"},
};

void OnThreads(int count, const std::function<void(int)>& body) {
  std::vector<std::jthread> threads(count);
  for (int i = 0; i < count; ++i) threads[i] = std::jthread(body, i);
}

class Races : public testing::Test {
 protected:
  Races() {
    std::ofstream(keys_.path() / "a.secret") << std::string(32, 'k');
    api_ = Must(Api::Open(*store_, games_, {.token_keys = keys_.path()}));
    http_ = Must(HttpServer::Start(*api_, {.listen = "127.0.0.1:0"}));
  }

  std::string Token() const {
    const Caller caller{.role = Role::kAdmin, .subject = "sam", .expires_ms = 4'000'000'000'000};
    return Must(SignToken({.caller = caller}, Must(TokenKey::Read(keys_.path() / "a.secret"))));
  }

  const Method& Named(std::string_view name) const {
    return *std::ranges::find_if(
        api_->methods(), [&](const Method& method) { return method.descriptor->name() == name; });
  }

  void Live(const std::string& match, const std::string& token) const {
    std::list<HttpCall> followers;
    for (const Step& step : kLife) {
      const std::string request = absl::StrReplaceAll(step.request, {{"$", match}});
      const std::string reply =
          HttpCall(http_->url(), Named(step.method), token, request).ReadAll();
      if (step.refusal != nullptr) {
        EXPECT_THAT(reply, HasSubstr(step.refusal));
      } else {
        EXPECT_THAT(reply, testing::StartsWith("HTTP/1.1 200")) << step.method;
        EXPECT_THAT(reply, testing::Not(HasSubstr(R"({"error")"))) << step.method;
      }
      // They come and go with no regard to what they are sent.
      const std::string follow = fmt::format(R"({{"match":"{}","follow":true}})", match);
      followers.emplace_back(http_->url(), Named("StreamMatch"), token, follow);
      if (followers.size() > 3) followers.pop_front();
    }
  }

  const ScratchDir data_;
  const ScratchDir keys_;
  const Registry games_ = BuiltinGames();
  const std::unique_ptr<Store> store_ = OpenTestStore(data_.path());
  std::unique_ptr<Api> api_;
  std::unique_ptr<HttpServer> http_;
};

TEST_F(Races, EveryServiceAnswersWhileTheOthersWork) {
  const std::string token = Token();
  // Nearly a segment, so that the indexer sets to work in the midst of it.
  v1::ImportMatchesRequest fill;
  for (uint64_t i = 0; i + 6 < indexing::kSegmentMatches; ++i) {
    v1::MatchSpec& spec = *fill.add_matches()->mutable_spec();
    spec.set_match(fmt::format("filler-{}", i));
    spec.set_game("log-only");
  }
  ASSERT_OK(Exchange(Must(api_->OpenSession(Named("ImportMatches"), {token})), fill));

  const HttpCall effects(http_->url(), Named("FollowEffects"), token, "{}");
  OnThreads(4, [&](int thread) {
    for (int i = 0; i < 3; ++i) Live(fmt::format("m{}-{}", thread, i), token);
  });
}

TEST_F(Races, AShutdownEndsEveryFollower) {
  std::list<HttpCall> followers;
  for (int i = 0; i < 20; ++i) {
    followers.emplace_back(http_->url(), Named("StreamFeed"), Token(), R"({"follow":true})");
    ASSERT_THAT(followers.back().ReadSome(), HasSubstr("200"));
  }
  const std::jthread stop([this] { http_.reset(); });
  for (int i = 0; i < 10; ++i) followers.pop_front();
  for (const HttpCall& follower : followers) EXPECT_THAT(follower.ReadAll(), HasSubstr("unavail"));
}

TEST_F(Races, OneWriterServesManyThreadsWhileTheirMatchesAreFollowed) {
  const auto server = Must(RpcServer::Start(*api_, "127.0.0.1:0"));
  Client client = Must(Client::Open(server->address(), {.token = Token()}));
  Writer writer(client);
  OnThreads(4, [&](int /*thread*/) {
    MatchWriter match = Must(writer.Create(FromJson<v1::MatchSpec>(R"({"game":"chess"})")));
    int followed = 0;
    std::thread follower([&] {
      v1::StreamMatchRequest request;
      request.set_match(match.id());
      EXPECT_OK(Follow(client, request, [&](v1::StreamMatchResponse&& page) {
        followed += page.events_size();
        return absl::OkStatus();
      }));
    });
    const v1::ImportedMatch dance = KnightDance("", 40);
    for (v1::NewEvent event : dance.events()) {
      event.clear_at();
      event.clear_number();
      EXPECT_OK(match.Send(event));
    }
    EXPECT_OK(match.Append(FromJson<v1::NewEvent>(R"({"end":{"reason":"resigned"}})")));
    follower.join();
    EXPECT_EQ(followed, 41);
  });
}

}  // namespace
}  // namespace scoresheet::test
