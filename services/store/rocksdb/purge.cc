#include "services/store/rocksdb/purge.h"

#include <rocksdb/env.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace scoresheet::rocks {
namespace {

// A read pins the old state and its files, but only for the length of one call.
rocksdb::Status AwaitReaders(const std::function<bool()>& done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) {
      return rocksdb::Status::TimedOut("old files are still in use; compact again");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return rocksdb::Status::OK();
}

class Purge {
 public:
  Purge(rocksdb::DB& db, const std::function<rocksdb::Status()>& touch) : db_(db), touch_(touch) {}

  rocksdb::Status Run() {
    rocksdb::Status status = AwaitOlderSnapshots();
    if (status.ok()) status = Condemn(".log");
    if (status.ok()) status = TurnOver();
    if (status.ok()) status = Condemn(".sst");
    if (status.ok()) status = RewriteTables();
    // The manifest that recorded the rewrite still lists the old tables.
    if (status.ok()) status = Condemn("MANIFEST-");
    if (status.ok()) status = TurnOver();
    if (status.ok()) status = SweepFolder();
    return status.ok() ? AwaitDeletion() : status;
  }

 private:
  // Compaction keeps whatever a snapshot can see.
  rocksdb::Status AwaitOlderSnapshots() {
    const uint64_t now = db_.GetLatestSequenceNumber();
    return AwaitReaders([&] { return OldestInSight(db_) >= now; });
  }

  // Notes the files that now have `mark` in their names, as ones that must go.
  rocksdb::Status Condemn(std::string_view mark) {
    std::vector<std::string> names;
    rocksdb::Status status = db_.GetEnv()->GetChildren(db_.GetName(), &names);
    for (const std::string& name : names) {
      if (name.find(mark) != std::string::npos) condemned_.insert(db_.GetName() + "/" + name);
    }
    return status;
  }

  // Starts a new log and a new manifest. A flush does both, provided it has something to write.
  rocksdb::Status TurnOver() {
    const rocksdb::Status status = touch_();
    return status.ok() ? db_.Flush({}) : status;
  }

  rocksdb::Status RewriteTables() {
    rocksdb::CompactRangeOptions options;
    options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
    options.exclusive_manual_compaction = false;  // Or writes would stall behind it.
    // A pass covers the levels in use as it starts. A background compaction that is under way can
    // carry a table below those, and only the next pass finds it there.
    constexpr int kMostPasses = 4;
    rocksdb::Status status;
    for (int pass = 0; pass < kMostPasses && status.ok() && UsesCondemnedTable(); ++pass) {
      status = db_.CompactRange(options, nullptr, nullptr);
    }
    return status;
  }

  bool UsesCondemnedTable() {
    std::vector<rocksdb::LiveFileMetaData> tables;
    db_.GetLiveFilesMetaData(&tables);
    return std::ranges::any_of(tables, [this](const rocksdb::LiveFileMetaData& table) {
      return condemned_.contains(db_.GetName() + "/" + table.relative_filename);
    });
  }

  // RocksDB loses track of some files that a crash leaves, such as a log that was torn to nothing.
  // It looks through its folder for them whenever deletions are turned back on.
  rocksdb::Status SweepFolder() {
    const rocksdb::Status status = db_.DisableFileDeletions();
    return status.ok() ? db_.EnableFileDeletions(/*force=*/false) : status;
  }

  rocksdb::Status AwaitDeletion() {
    rocksdb::Status status = AwaitReaders([this] {
      std::erase_if(condemned_, [this](const std::string& path) {
        return db_.GetEnv()->FileExists(path).IsNotFound();
      });
      return condemned_.empty();
    });
    if (status.ok()) return status;
    return rocksdb::Status::TimedOut(*condemned_.begin() + " is still in use; compact again");
  }

  rocksdb::DB& db_;
  const std::function<rocksdb::Status()>& touch_;
  std::set<std::string> condemned_;
};

}  // namespace

rocksdb::Status PurgeFiles(rocksdb::DB& db, const std::function<rocksdb::Status()>& touch) {
  return Purge(db, touch).Run();
}

uint64_t OldestInSight(rocksdb::DB& db) {
  const uint64_t now = db.GetLatestSequenceNumber();
  uint64_t oldest = 0;  // It stays 0 if there is no snapshot.
  db.GetIntProperty(rocksdb::DB::Properties::kOldestSnapshotSequence, &oldest);
  return oldest == 0 ? now : oldest;
}

}  // namespace scoresheet::rocks
