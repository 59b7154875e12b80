#include "engine/core/payload.h"
#include "engine/games/builtin.h"
#include "services/store/rocksdb/rocks_store.h"
#include "tests/services/harness/service.h"
#include "tests/services/store/faulty_disk.h"

namespace scoresheet::test {
namespace {

TEST(Overload, AStalledDiskHoldsNoMoreThan128MiBOfCallsAndLosesNoneThatItTook) {
  FaultyDisk disk;
  const ScratchDir data;
  const Registry games = BuiltinGames();
  const auto store = Must(OpenRocksStore(data.path(), {.env = disk.env()}));
  const auto api = Must(Api::Open(*store, games, {}));
  const auto create = FromJson<v1::CreateMatchRequest>(R"({"spec":{"game":"chess","match":"m"}})");
  ASSERT_OK(Start(*api, create).get());

  disk.HoldSyncs(true);
  auto first = Start(*api, AppendOf("m", {Move(0, 1, "e4")}));
  EXPECT_TRUE(disk.AwaitHeldSync());
  // These wait behind it. A little over 1 MiB each, so 127 fit.
  const v1::AppendRequest large = AppendOf("m", {Move(1, 1, std::string(limits::kMiB, 'e'))});
  std::vector<decltype(first)> waiting(127);
  for (auto& reply : waiting) reply = Start(*api, large);
  auto refused = Start(*api, large);
  EXPECT_EQ(refused.wait_for(std::chrono::seconds(0)), std::future_status::ready);
  disk.HoldSyncs(false);

  EXPECT_REFUSED(refused.get(), OVERLOADED, "retry");
  EXPECT_OK(first.get());
  for (auto& reply : waiting) EXPECT_REFUSED(reply.get(), LIMIT_EXCEEDED, "action");
  EXPECT_EQ(Must(Start(*api, AppendOf("m", {Move(1, 1, "e5")})).get()).receipt().events(), 2);
}

TEST(Overload, StreamsOfEveryKindShareOneLimitAndGiveTheirPlacesBack) {
  const ScratchDir data;
  const Registry games = BuiltinGames();
  const auto store = OpenTestStore(data.path());
  const auto api = Must(Api::Open(*store, games, {.max_streams = 2}));
  const auto follow = [&] {
    return api->OpenStream(MethodOf<v1::StreamFeedRequest>(*api), {}, Box(v1::StreamFeedRequest()));
  };
  const auto write = [&] { return api->OpenSession(MethodOf<v1::AppendStreamRequest>(*api), {}); };

  const AnyStream follower = Must(follow());
  AnySession writer = Must(write());
  EXPECT_REFUSED(follow(), OVERLOADED, "2 streams open");
  EXPECT_REFUSED(write(), OVERLOADED, "2 streams open");
  writer.reset();
  EXPECT_OK(follow());
  EXPECT_OK(write());
}

}  // namespace
}  // namespace scoresheet::test
