#include "tests/services/server/crashes/simulation.h"

#include <spdlog/spdlog.h>

#include <cstdlib>
#include <mutex>

#include "services/base/executor.h"
#include "tests/support/testing.h"

namespace scoresheet::test {
namespace {

constexpr uint64_t kCrashesPerStore = 10;

uint64_t Setting(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

class Crashes : public testing::Test {
 protected:
  Crashes() { spdlog::set_level(spdlog::level::off); }  // Each fault would be logged.

  // Which failure comes first depends on the threads, so it looks until one has these words.
  static bool FailsSaying(Drive::Skip skip, std::string_view words = "") {
    for (uint64_t seed = 1; seed <= 200; ++seed) {
      const absl::Status status = Simulate(seed, kCrashesPerStore, skip).status();
      if (!status.ok() && MessageOf(status).find(words) != std::string_view::npos) return true;
    }
    return false;
  }
};

// `tools/run crashes` runs this one for longer.
TEST_F(Crashes, LoseNothingAcknowledgedAndDoubleNothing) {
  const uint64_t first_seed = Setting("SCORESHEET_SEED", 1);
  const uint64_t crashes = Setting("SCORESHEET_CRASHES", 200);
  std::mutex mutex;
  Ordeal total;
  ParallelFor((crashes + kCrashesPerStore - 1) / kCrashesPerStore, [&](size_t store) {
    const absl::StatusOr<Ordeal> ordeal = Simulate(first_seed + store, kCrashesPerStore);
    ASSERT_OK(ordeal);
    const std::scoped_lock lock(mutex);
    total.Add(*ordeal);
  });

  const std::pair<const char*, uint64_t> counts[] = {
      {"crashes", total.crashes},
      {"crashes while the store was opening", total.crashes_while_opening},
      {"torn logs", total.drive.torn_logs},
      {"failed syncs", total.drive.failed_syncs},
      {"writes to a full disk", total.drive.writes_without_room},
      {"appends acknowledged", total.acknowledged},
      {"appends that failed, and that a retry found stored", total.stored_unanswered},
      {"events followed", total.followed},
      {"matches pruned", total.pruned},
      {"crashes in a prune", total.crashes_while_pruning},
      {"players erased from the drive", total.erased},
      {"crashes in an erasure", total.crashes_while_erasing},
  };
  for (const auto& [what, count] : counts) {
    fmt::print("{:>9} {}\n", count, what);
    EXPECT_TRUE(count > 0 || crashes < 200) << "there were no " << what;
  }
}

TEST_F(Crashes, ShowUpARemovedSyncOfTheLog) {
  EXPECT_TRUE(FailsSaying(Drive::Skip::kLogSyncs, "acknowledged or shown"));
}

TEST_F(Crashes, ShowUpARemovedSyncOfTablesOrOfTheFolder) {
  EXPECT_TRUE(FailsSaying(Drive::Skip::kTableSyncs));
  EXPECT_TRUE(FailsSaying(Drive::Skip::kFolderSyncs));
}

}  // namespace
}  // namespace scoresheet::test
