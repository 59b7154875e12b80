#include "services/matches/write/recorder.h"

#include "engine/games/builtin.h"
#include "services/base/future_status.h"
#include "tests/services/harness/service.h"

namespace scoresheet::test {
namespace {

TEST(Recording, BrokenInvariantFailsThatWriteAndStoresNothing) {
  Service service;
  Must(service.Create(R"({"match":"m","game":"chess"})"));
  const Registry registry = BuiltinGames();
  const MatchRepository repository(service.store(), registry);
  Watchers watchers;
  Workloads workloads(/*shared=*/false);
  Recorder recorder(
      repository, workloads, watchers, [] { return 0; }, /*cached_matches=*/10);

  const auto play = [&](uint32_t miscount) {
    FutureStatus result;
    const auto write = [miscount](Draft& draft) {
      const_cast<LiveMatch*>(draft.match())->record.turns += miscount;  // As a bug would.
      return draft.Add(Move(0, 1, "e4"), draft.Stamp()).status();
    };
    recorder.Submit({"m", write, result.Setter()});
    return result.Wait();
  };

  const absl::Status broken = play(1);
  EXPECT_TRUE(absl::IsInternal(broken)) << broken;
  EXPECT_THAT(std::string(broken.message()), testing::HasSubstr("event.turn"));
  EXPECT_THAT(service.Events("m"), testing::IsEmpty());

  EXPECT_TRUE(play(0).ok());
  EXPECT_EQ(service.Events("m").size(), 1);
}

}  // namespace
}  // namespace scoresheet::test
