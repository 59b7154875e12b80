#include "services/store/rocksdb/rocks_store.h"

#include <fstream>
#include <future>
#include <semaphore>
#include <set>
#include <thread>

#include "services/store/block_codec.h"
#include "services/store/rocksdb/database.h"
#include "services/store/rocksdb/keys.h"
#include "services/store/rocksdb/wal_tail.h"
#include "tests/services/store/faulty_disk.h"
#include "tests/services/store/fixtures.h"

namespace scoresheet::test {
namespace {

namespace fs = std::filesystem;
using rocks::Change;
using testing::HasSubstr;

void Overwrite(const fs::path& path, std::string_view bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

class RocksStoreTest : public testing::Test {
 protected:
  ~RocksStoreTest() override { disk.HoldSyncs(false); }

  void Open(RocksOptions options = {}) {
    store.reset();
    options.env = disk.env();
    store = Must(OpenRocksStore(dir, options));
  }

  std::string OpenError(const RocksOptions& options = {}) const {
    return std::string{OpenRocksStore(dir, options).status().message()};
  }

  std::future<absl::Status> Send(Transaction transaction) {
    mark_before_last_write = fs::exists(Mark()) ? ReadFile(Mark()) : "";
    const auto promise = std::make_shared<std::promise<absl::Status>>();
    store->Commit(std::move(transaction),
                  [promise](const absl::Status& status) { promise->set_value(status); });
    return promise->get_future();
  }

  // Changes the database behind the store's back.
  void Tamper(const Change& change) {
    store.reset();
    EXPECT_OK(Must(rocks::Database::Open(dir / "db", {.create = false}))->Write({change}));
    Open();
  }

  fs::path Mark() const { return dir / "db/ACKNOWLEDGED"; }
  fs::path LogFile() const { return FileOfType(".log"); }

  fs::path FileOfType(std::string_view extension) const {
    for (const fs::path& file : fs::directory_iterator(dir / "db")) {
      if (file.extension() == extension) return file;
    }
    return {};
  }

  std::set<fs::path> Files() const { return {fs::directory_iterator(dir / "db"), {}}; }

  // A compaction may be adding and deleting files, so it tries until none came or went.
  void CopyOpenStore(const fs::path& image) const {
    for (int tries = 0; tries < 100; ++tries) {
      const std::set<fs::path> before = Files();
      std::error_code error;
      fs::remove_all(image);
      fs::copy(dir, image, fs::copy_options::recursive, error);
      if (!error && Files() == before) return;
    }
    FAIL() << "cannot copy " << dir;
  }

  // Stops the store as a crash would, with `log` as its write-ahead log.
  void CrashWithLog(std::string_view log) {
    const fs::path log_file = LogFile();
    CopyOpenStore(scratch.path() / "image");
    store.reset();
    fs::remove_all(dir);
    fs::rename(scratch.path() / "image", dir);
    Overwrite(log_file, log);
  }

  // The same, before the last write was synced.
  void CrashInLastWrite(std::string_view log) {
    CrashWithLog(log);
    Overwrite(Mark(), mark_before_last_write);
  }

  // Match "a" gets 1 event, 1 more, and then `last`. Returns the log's size before that write.
  size_t WriteThreeTimes(uint32_t last) {
    Open();
    EXPECT_OK(Send(Create("a", 1)).get());
    EXPECT_OK(Send(Append("a", 1, 1)).get());
    const size_t size = fs::file_size(LogFile());
    EXPECT_OK(Send(Append("a", 2, last)).get());
    return size;
  }

  ScratchDir scratch;
  const fs::path dir = scratch.path() / "new" / "store";
  FaultyDisk disk;
  std::string mark_before_last_write;
  std::unique_ptr<Store> store;
};

TEST_F(RocksStoreTest, ANewStoreStatesItsFormatAndIsForItsOwnerOnly) {
  Open();
  EXPECT_EQ(ReadFile(dir / "FORMAT"), "2\n");
  EXPECT_EQ(fs::status(dir / "db").permissions(), fs::perms::owner_all);
}

TEST_F(RocksStoreTest, OpeningAnOlderFormatRaisesItSoThatOlderProgramsKeepOut) {
  ASSERT_OK(OpenRocksStore(dir));
  Overwrite(dir / "FORMAT", "1\n");
  Open();
  EXPECT_EQ(ReadFile(dir / "FORMAT"), "2\n");
}

TEST_F(RocksStoreTest, AFolderInUseIsRefusedUntilItIsClosed) {
  Open();
  EXPECT_THAT(OpenError(), HasSubstr("is in use"));
  store.reset();
  EXPECT_OK(OpenRocksStore(dir, {.create = false}));
}

TEST_F(RocksStoreTest, AMissingStoreIsNotCreatedUnlessAsked) {
  EXPECT_THAT(OpenError({.create = false}), HasSubstr("there is no store in"));
  EXPECT_FALSE(fs::exists(dir));
  fs::create_directories(dir);
  EXPECT_THAT(OpenError({.create = false}), HasSubstr("there is no store in"));
  EXPECT_TRUE(fs::is_empty(dir));
}

TEST_F(RocksStoreTest, ANewerFormatOrALostPartIsRefused) {
  ASSERT_OK(OpenRocksStore(dir));
  Overwrite(dir / "FORMAT", "3\n");
  EXPECT_THAT(OpenError(), HasSubstr("has format 3, which is newer"));
  Overwrite(dir / "FORMAT", "");
  EXPECT_THAT(OpenError(), HasSubstr("does not hold a format version"));
  fs::remove(dir / "FORMAT");
  EXPECT_THAT(OpenError(), HasSubstr("no FORMAT file"));
  Overwrite(dir / "FORMAT", "1\n");
  fs::remove_all(dir / "db");
  EXPECT_THAT(OpenError(), HasSubstr("lost its db folder"));
}

TEST_F(RocksStoreTest, ACreationThatWasCutShortIsFinishedNextTime) {
  disk.SetOutcome(rocksdb::IOStatus::IOError("unplugged"));
  EXPECT_THAT(OpenError({.env = disk.env()}), HasSubstr("unplugged"));
  disk.SetOutcome(rocksdb::IOStatus::OK());
  Open();
  EXPECT_OK(Send(Create("a")).get());
}

TEST_F(RocksStoreTest, OpeningOnlyToReadLeavesNoMoreFilesEachTime) {
  const auto files_after_opening = [&] {
    Open();
    return std::distance(fs::directory_iterator(dir / "db"), {});
  };
  for (int i = 0; i < 3; ++i) Open();
  const auto files = files_after_opening();
  EXPECT_EQ(files_after_opening(), files);
}

TEST_F(RocksStoreTest, NothingIsAcknowledgedOrSeenBeforeItsSync) {
  Open();
  disk.HoldSyncs(true);
  std::future<absl::Status> outcome = Send(Create("a", 1));
  ASSERT_TRUE(disk.AwaitHeldSync());
  EXPECT_EQ(outcome.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  EXPECT_REFUSED(store->GetMatch("a"), UNKNOWN_MATCH, "");
  EXPECT_TRUE(FeedLines(*store).empty());
  disk.HoldSyncs(false);
  EXPECT_OK(outcome.get());
}

TEST_F(RocksStoreTest, WritesThatWaitShareOneSync) {
  Open();
  disk.HoldSyncs(true);
  Send(Create("a"));
  ASSERT_TRUE(disk.AwaitHeldSync());
  const int syncs_before = disk.syncs();
  std::future<absl::Status> last;
  for (uint32_t i = 0; i < 50; ++i) last = Send(Append("a", i, 1));
  disk.HoldSyncs(false);
  EXPECT_OK(last.get());
  EXPECT_EQ(disk.syncs(), syncs_before + 1);
}

TEST_F(RocksStoreTest, AFullQueueRefusesButAnEmptyOneTakesAnySize) {
  Open({.queue_bytes = 1000});
  disk.HoldSyncs(true);
  Send(Create("a"));
  ASSERT_TRUE(disk.AwaitHeldSync());
  std::future<absl::Status> large = Send(Create("large", 500));
  EXPECT_REFUSED(Send(Create("refused")).get(), OVERLOADED, "1000 bytes");
  disk.HoldSyncs(false);
  EXPECT_OK(large.get());
  EXPECT_REFUSED(store->GetMatch("refused"), UNKNOWN_MATCH, "");
}

TEST_F(RocksStoreTest, AfterAFailedSyncReadsGoOnAndWritesResumeWithNothingDoubled) {
  Open();
  ASSERT_OK(Send(Create("a", 1)).get());
  uint32_t events = 1;
  for (const rocksdb::IOStatus& failure :
       {rocksdb::IOStatus::IOError("the cause"), rocksdb::IOStatus::NoSpace("the cause")}) {
    disk.SetOutcome(failure);
    EXPECT_REFUSED(Send(Append("a", events, 1)).get(), OUTCOME_UNKNOWN, "the cause");
    EXPECT_REFUSED(Send(Append("a", events, 1)).get(), OUTCOME_UNKNOWN, "the cause");
    EXPECT_EQ(ReadEvents(*store, "a"), Moves(0, events));

    // This disk kept the bytes whose sync failed, so the retry finds its work done.
    disk.SetOutcome(rocksdb::IOStatus::OK());
    EXPECT_REFUSED(Send(Append("a", events, 1)).get(), STALE_STATE, "");
    EXPECT_OK(Send(Append("a", events + 1, 1)).get());
    events += 2;
  }
  Open();
  EXPECT_EQ(ReadEvents(*store, "a"), Moves(0, 5));
  EXPECT_THAT(FeedLines(*store),
              testing::ElementsAre("new a 0+1", "a 1+1", "a 2+1", "a 3+1", "a 4+1"));
}

TEST_F(RocksStoreTest, ACrashLosesNothingAcknowledged) {
  WriteThreeTimes(5000);
  CrashWithLog(ReadFile(LogFile()));
  Open();
  EXPECT_EQ(ReadEvents(*store, "a"), Moves(0, 5002));
}

TEST_F(RocksStoreTest, ATornLastWriteIsDroppedAndTheStoreGoesOn) {
  WriteThreeTimes(5000);
  const std::string log = ReadFile(LogFile());
  CrashInLastWrite(log.substr(0, log.size() - 100));
  Open();
  EXPECT_EQ(ReadEvents(*store, "a"), Moves(0, 2));
  EXPECT_OK(Send(Append("a", 2, 1)).get());
}

TEST_F(RocksStoreTest, ALogThatWasTornToNothingDoesNotHoldUpACompaction) {
  WriteThreeTimes(1);
  Open();
  ASSERT_OK(Send(Append("a", 3, 1)).get());
  CrashInLastWrite(ReadFile(LogFile()).substr(0, 10));
  Open();
  EXPECT_OK(store->Compact());
  EXPECT_EQ(ReadEvents(*store, "a"), Moves(0, 3));
}

TEST_F(RocksStoreTest, ACompactionAlsoRewritesWhatOneInTheBackgroundIsWriting) {
  // Each stop leaves a table, and RocksDB sets to work on the fourth as it starts again.
  constexpr int kRows = 5000;
  std::mt19937_64 random(1);
  for (int table = 0; table < 4; ++table) {
    Open();
    Transaction rows;
    for (int i = 0; i < kRows; ++i) {
      rows.writes.push_back({Table::kSnapshots, std::to_string(random()), std::string(999, 'x')});
    }
    ASSERT_OK(Send(rows).get());
  }
  Open();
  EXPECT_OK(store->Compact());
  EXPECT_EQ(Must(store->Scan(Table::kSnapshots, "", "", 9 * kRows)).size(), 4 * kRows);
}

TEST_F(RocksStoreTest, ACompactionDeletesATableThatASlowReadWasTheLastToUse) {
  Open();
  const std::string block(50'000, 'x');  // Opening reads the first into the cache.
  ASSERT_OK(
      Send({.writes = {{Table::kSnapshots, "a", block}, {Table::kSnapshots, "b", block}}}).get());
  store.reset();
  static thread_local bool is_slow = false;
  std::counting_semaphore<> reading(0);
  std::counting_semaphore<> rewritten(0);
  disk.before_table_read = [&] {
    if (!std::exchange(is_slow, false)) return;
    reading.release();
    rewritten.acquire();
  };
  disk.before_looking_for = [&](const std::string& path) {
    if (path.ends_with(".sst") && fs::exists(path)) rewritten.release();
  };
  Open();
  const fs::path table = FileOfType(".sst");
  while (rewritten.try_acquire()) {
  }
  std::jthread reader([&] {
    is_slow = true;
    EXPECT_OK(store->Get(Table::kSnapshots, "b"));
  });
  ASSERT_TRUE(reading.try_acquire_for(std::chrono::minutes(1)));
  EXPECT_OK(store->Compact());
  EXPECT_FALSE(fs::exists(table));
  reader.join();
  store.reset();
}

TEST_F(RocksStoreTest, DamageInTheMiddleOfTheLogIsReported) {
  const size_t before_last = WriteThreeTimes(1);
  std::string log = ReadFile(LogFile());
  log[before_last - 20] ^= 1;
  CrashWithLog(log);
  EXPECT_REFUSED(OpenRocksStore(dir), DAMAGED, "the log is damaged");
  EXPECT_EQ(ReadFile(LogFile()), log);
}

TEST_F(RocksStoreTest, EveryWayToTearTheLastWriteIsTakenForATear) {
  const size_t before_last = WriteThreeTimes(5000);
  const std::string log = ReadFile(LogFile());
  for (size_t size = before_last; size < log.size(); size += size < before_last + 20 ? 1 : 997) {
    EXPECT_EQ(Must(rocks::SizeWithoutTornTail(log.substr(0, size))), before_last) << size;
  }
  for (size_t sector = 1024; sector + 512 < log.size(); sector += 7 * 512) {
    std::string holed = log;
    holed.replace(sector, 512, 512, '\0');
    EXPECT_EQ(Must(rocks::SizeWithoutTornTail(holed)), before_last) << sector;
  }
  EXPECT_EQ(Must(rocks::SizeWithoutTornTail(log + std::string(100, '\0'))), log.size());
  EXPECT_EQ(Must(rocks::SizeWithoutTornTail(log + "some stray bytes")), log.size());
}

TEST_F(RocksStoreTest, NoChangedByteButInTheLastHeaderIsTakenForATear) {
  const size_t before_last = WriteThreeTimes(1);
  const std::string log = ReadFile(LogFile());
  for (size_t i = 0; i < log.size(); ++i) {
    if (i >= before_last && i < before_last + 7) continue;
    std::string changed = log;
    changed[i] ^= 0x40;
    EXPECT_REFUSED(rocks::SizeWithoutTornTail(changed), DAMAGED, "") << i;
  }
}

TEST_F(RocksStoreTest, NoChangedByteInALastWriteThatWasAcknowledgedIsTakenForATear) {
  const size_t before_last = WriteThreeTimes(1);
  const std::string log = ReadFile(LogFile());
  CrashWithLog(log);
  for (size_t i = before_last; i < before_last + 7; ++i) {
    std::string changed = log;
    changed[i] ^= 0x40;
    Overwrite(LogFile(), changed);
    EXPECT_REFUSED(OpenRocksStore(dir), DAMAGED, "acknowledged") << i;
    EXPECT_EQ(ReadFile(LogFile()), changed);
  }
}

TEST_F(RocksStoreTest, AShutdownEndsACompactionButNotWrites) {
  std::stop_source shutdown;
  Open({.shutdown = shutdown.get_token()});
  ASSERT_OK(Send(Create("a", 1)).get());
  shutdown.request_stop();
  EXPECT_THAT(store->Compact().ToString(), HasSubstr("shutting down"));
  EXPECT_OK(Send(Append("a", 1, 1)).get());
}

TEST_F(RocksStoreTest, AChangedByteInATableFileIsReported) {
  WriteThreeTimes(5000);
  store.reset();
  std::string table = ReadFile(FileOfType(".sst"));
  table[100] ^= 1;
  Overwrite(FileOfType(".sst"), table);
  Open();
  EXPECT_REFUSED(store->ReadBlocks("a", 0, 9), DAMAGED, "checksum");
}

TEST_F(RocksStoreTest, ADroppedLastBlockIsNoticed) {
  Open();
  ASSERT_OK(Send(Create("a", 70)).get());
  Tamper({Change::Kind::kDelete, rocks::keys::Block(1, 2)});
  EXPECT_EQ(Must(store->GetMatch("a")).events, 65);
  EXPECT_EQ(Must(store->ListMatches("", 9)).at(0).turns, 65);
  EXPECT_EQ(Must(store->ReadBlocks("a", 0, 9)).size(), 2);
  EXPECT_REFUSED(store->ReadBlocks("a", 2, 9), DAMAGED, "events from 65 is missing");
  EXPECT_REFUSED(Send(Append("a", 64, 1)).get(), DAMAGED, "match \"a\"");
}

TEST_F(RocksStoreTest, ADamagedBlockIsReportedAndHarmsNoOther) {
  Open();
  ASSERT_OK(Send(Create("a", 70)).get());
  const std::string key = rocks::keys::Block(1, 1);
  const auto block = [](uint32_t after, uint32_t count) {
    return EncodeBlock({Moves(after, count)});
  };
  for (const Change& change :
       {Change{Change::Kind::kExtendBlock, key, block(40, 1)},
        Change{Change::Kind::kPut, key, "junk"}, Change{Change::Kind::kPut, key, block(0, 32)},
        Change{Change::Kind::kPut, key, block(32, 31)}}) {
    Tamper(change);
    EXPECT_EQ(Must(store->ReadBlocks("a", 0, 9)).size(), 1);
    EXPECT_REFUSED(store->ReadBlocks("a", 1, 9), DAMAGED, "events from 33");
    EXPECT_EQ(Must(store->ReadBlocks("a", 2, 9)).at(0).events, Moves(64, 6));
  }
}

TEST_F(RocksStoreTest, AMatchThatLostItsHeadIsListedAndReportedWhenRead) {
  WriteThreeTimes(1);
  Tamper({Change::Kind::kDelete, rocks::keys::Head(1)});
  EXPECT_REFUSED(Must(store->ListMatches("", 9)).at(0).damage, DAMAGED, "where it ends");
  EXPECT_REFUSED(store->ReadBlocks("a", 0, 9), DAMAGED, "where it ends");
}

TEST_F(RocksStoreTest, AMatchThatLostItsEntryStopsNoWalk) {
  Open();
  for (const char* id : {"a", "b", "c", "d"}) EXPECT_OK(Send(Create(id, 1)).get());
  const std::vector<std::string> feed = FeedLines(*store);
  Tamper({Change::Kind::kPut, rocks::keys::Match(2), "\xff"});
  Tamper({Change::Kind::kDelete, rocks::keys::Match(3)});
  for (const auto& [list, expected] : {std::pair(&Store::ListMatches, "a(b)(c)d"),
                                       std::pair(&Store::ListNewestMatches, "d(c)(b)a")}) {
    std::string ids;
    for (auto page = Must((*store.*list)("", 1)); !page.empty();
         page = Must((*store.*list)(page[0].cursor, 1))) {
      ids += page[0].header.empty() ? "(" + page[0].id + ")" : page[0].id;
    }
    EXPECT_EQ(ids, expected);
  }
  EXPECT_EQ(FeedLines(*store), feed);
  EXPECT_REFUSED(store->GetMatch("b"), DAMAGED, "the entry of match number 2");
}

TEST_F(RocksStoreTest, AGapInTheFeedIsReportedAfterWhatComesBeforeIt) {
  WriteThreeTimes(1);
  Tamper({Change::Kind::kDelete, rocks::keys::Feed(2)});
  const std::vector<FeedEntry> page = Must(store->ReadFeed("", 9));
  ASSERT_EQ(page.size(), 1);
  EXPECT_REFUSED(store->ReadFeed(page[0].cursor, 9), DAMAGED, "group 2 of the feed is missing");
}

}  // namespace
}  // namespace scoresheet::test
