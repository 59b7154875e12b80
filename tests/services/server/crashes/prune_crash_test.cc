// Cuts the power at each step of a prune in turn.

#include <spdlog/spdlog.h>

#include "engine/games/builtin.h"
#include "services/matches/playback.h"
#include "services/matches/tombstones.h"
#include "services/store/rocksdb/rocks_store.h"
#include "tests/services/harness/service.h"
#include "tests/services/server/crashes/drive_env.h"

namespace scoresheet::test {
namespace {

class PruneOnADrive {
 public:
  static constexpr std::array kMatches = {"a", "b", "c"};

  explicit PruneOnADrive(uint64_t seed) : drive_(seed, Drive::Skip::kNothing) {
    Open();
    for (const char* id : kMatches) Play(id);
    now_ms_ += 1000;
  }

  // The ids that the caller was told of.
  std::vector<std::string> Prune() {
    v1::PruneRequest request;
    request.mutable_before()->set_seconds(now_ms_ / 1000);
    const Pages pages(*api_, request);
    std::vector<std::string> ids;
    for (auto page = pages.Next().get(); page.ok() && *page; page = pages.Next().get()) {
      ids.insert(ids.end(), (*page)->matches().begin(), (*page)->matches().end());
    }
    return ids;
  }

  void CutThePowerAndRestart() {
    api_.reset();
    store_.reset();
    drive_.Reboot(/*power_cut=*/true);
    Open();
  }

  Drive& drive() { return drive_; }
  Store& store() { return *store_; }
  Api& api() { return *api_; }

 private:
  void Open() {
    store_ = Must(OpenRocksStore(dir_.path(), {.env = env_.get()}));
    api_ = Must(Api::Open(*store_, games_,
                          {.now_ms = [this] { return now_ms_.load(); },
                           .signing_key = KeyFile::Choose("", dir_.path())}));
  }

  // Long enough to have a snapshot, which is one of the rows that go after the match.
  void Play(const char* id) {
    v1::ImportMatchesRequest request;
    v1::ImportedMatch& match = *request.add_matches() = KnightDance(id, kTurnsPerSnapshot);
    match.add_events()->mutable_end()->set_reason(v1::END_REASON_RESIGNED);
    const AnySession session =
        Must(api_->OpenSession(MethodOf<v1::ImportMatchesRequest>(*api_), {}));
    EXPECT_FALSE(Must(Exchange(session, request)).results(0).has_error());
  }

  const ScratchDir dir_;
  const Registry games_ = BuiltinGames();
  Drive drive_;
  const std::unique_ptr<rocksdb::Env> env_ = EnvOn(drive_);
  std::atomic<int64_t> now_ms_ = 1'800'000'000'000;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Api> api_;
};

TEST(PruneCrash, LeavesEachMatchWholeOrOnlyItsTombstone) {
  spdlog::set_level(spdlog::level::off);  // Each fault would be logged.
  int crashes_after_a_removal = 0;
  for (uint64_t changes = 0;; ++changes) {
    SCOPED_TRACE(fmt::format("after {} changes to the drive", changes));
    PruneOnADrive world(/*seed=*/changes);
    world.drive().DieAfter(changes);
    const std::vector<std::string> told = world.Prune();
    if (!world.drive().dead()) break;
    world.CutThePowerAndRestart();

    const std::vector<std::string> removed = Must(world.store().ListRemoved("", 9));
    EXPECT_THAT(removed, testing::IsSupersetOf(told));
    for (const std::string& id : removed) EXPECT_OK(ReadTombstone(world.store(), id));
    const size_t kept = PruneOnADrive::kMatches.size() - removed.size();
    EXPECT_EQ(Must(world.store().Scan(Table::kSnapshots, "", "", 9)).size(), kept);
    const auto steps = Pages(world.api(), FromJson<v1::VerifyRequest>(R"({"all":true})")).Drain();
    EXPECT_EQ(steps.back().matches(), kept);
    EXPECT_EQ(steps.back().failed(), 0);
    EXPECT_EQ(world.Prune().size(), kept);
    if (!removed.empty()) ++crashes_after_a_removal;
  }
  EXPECT_GT(crashes_after_a_removal, 0);
}

}  // namespace
}  // namespace scoresheet::test
