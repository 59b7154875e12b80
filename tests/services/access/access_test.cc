// What a test through the program cannot reach: the clock, the disk, and addresses not to be bound.

#include <fstream>

#include "engine/games/builtin.h"
#include "services/access/authorizer.h"
#include "services/server/listener_security.h"
#include "services/store/rocksdb/rocks_store.h"
#include "tests/services/harness/service.h"
#include "tests/services/store/faulty_disk.h"

namespace scoresheet::test {
namespace {

using namespace std::chrono_literals;

class AccessTest : public testing::Test {
 protected:
  AccessTest() { std::ofstream(secret_path_) << std::string(32, 'k'); }

  std::string Token(Role role) const {
    const Caller caller{.role = role, .subject = "sam", .expires_ms = 4'000'000'000'000};
    return Must(SignToken({.caller = caller}, Must(TokenKey::Read(secret_path_))));
  }

  ScratchDir keys_;
  const std::string secret_path_ = keys_.path() / "a.secret";
};

TEST(RateLimitTest, AllowsFourSecondsWorthAtOnceAndThenItsRate) {
  RateLimit limit(50);
  const RateLimit::Clock::time_point start(1h);
  const auto allowed_at = [&](auto later) {
    int calls = 0;
    while (calls < 1000 && limit.TryAcquire(1, start + later)) ++calls;
    return calls;
  };
  EXPECT_EQ(allowed_at(0s), 200);
  EXPECT_EQ(allowed_at(1s), 50);
  EXPECT_EQ(allowed_at(1h), 200);
}

TEST(ListenerSecurityTest, OnlyKeysOrExpressTrustReachBeyondLoopback) {
  EXPECT_OK(ListenerSecurity().Address("localhost:1", false));
  EXPECT_REFUSED(ListenerSecurity().Address("0.0.0.0:1", false), INVALID_REQUEST,
                 "--trust-everyone");
  EXPECT_REFUSED(ListenerSecurity().Address("0.0.0.0:1", true), INVALID_REQUEST, "--plaintext");
  EXPECT_OK(ListenerSecurity{.plaintext = true}.Address("0.0.0.0:1", true));
  EXPECT_OK(ListenerSecurity{.trusts_everyone = true}.Address("[::]:1", false));
}

TEST_F(AccessTest, AFullCacheForgetsTheIdlestToken) {
  KeyRing ring(keys_.path());
  ASSERT_OK(ring.Reload());
  TokenCache tokens(ring, {}, 8 * limits::kKiB);
  const std::string busy = Token(Role::kAnalyst);
  const std::weak_ptr<VerifiedToken> kept = Must(tokens.Find(busy));
  const std::weak_ptr<VerifiedToken> idle = Must(tokens.Find(Token(Role::kAnalyst)));
  for (int i = 0; i < 100; ++i) {
    ASSERT_OK(tokens.Find(Token(Role::kAnalyst)));
    ASSERT_EQ(Must(tokens.Find(busy)), kept.lock());
  }
  EXPECT_TRUE(idle.expired());
}

TEST_F(AccessTest, AMethodWithoutAnEntryIsRefusedEvenForAdmin) {
  Service service;
  Executor executor(1);
  const std::function<int64_t()> clock = [] { return 0; };
  const Registry games;
  const MatchRepository repository(service.store(), games);
  const LabelNames labels;
  Authorizer authorizer({repository, executor, clock, labels}, keys_.path(), {});
  ASSERT_OK(authorizer.ring().Reload());
  EXPECT_OK(authorizer.Enter("GetMatch", Token(Role::kAdmin)));
  EXPECT_REFUSED(authorizer.Enter("DropAll", Token(Role::kAdmin)), NOT_ALLOWED, "no entry");
}

TEST_F(AccessTest, AReadIsAnsweredOnlyOnceItsEntryIsOnDisk) {
  FaultyDisk disk;
  const ScratchDir data;
  const Registry games = BuiltinGames();
  const auto store = Must(OpenRocksStore(data.path(), {.env = disk.env()}));
  const auto api = Must(Api::Open(*store, games, {.token_keys = keys_.path()}));
  const auto create = FromJson<v1::CreateMatchRequest>(R"({"spec":{"game":"chess","match":"m"}})");
  ASSERT_OK(Start(*api, create, Token(Role::kBackend)).get());
  const auto get_match = [&](Role role) {
    return Start(*api, FromJson<v1::GetMatchRequest>(R"({"match":"m"})"), Token(role));
  };
  ASSERT_OK(get_match(Role::kSupport).get());

  disk.HoldSyncs(true);
  auto held = get_match(Role::kSupport);
  EXPECT_TRUE(disk.AwaitHeldSync());
  EXPECT_OK(get_match(Role::kAnalyst).get());
  EXPECT_EQ(held.wait_for(50ms), std::future_status::timeout);
  disk.HoldSyncs(false);
  EXPECT_OK(held.get());

  disk.SetOutcome(rocksdb::IOStatus::IOError("the disk is gone"));
  EXPECT_REFUSED(get_match(Role::kSupport).get(), OUTCOME_UNKNOWN, "access log");
}

}  // namespace
}  // namespace scoresheet::test
