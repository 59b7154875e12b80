#include "services/store/rocksdb/purge.h"

#include <rocksdb/env.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace scoresheet::rocks {
namespace {

class Purge {
 public:
  Purge(rocksdb::DB& db, const std::function<rocksdb::Status()>& touch, std::stop_token stop)
      : db_(db), touch_(touch), stop_(std::move(stop)) {}

  rocksdb::Status Run() {
    rocksdb::Status status = AwaitOlderSnapshots();
    if (status.ok()) status = MarkObsolete(".log");
    if (status.ok()) status = RotateWalAndManifest();
    if (status.ok()) status = MarkObsolete(".sst");
    if (status.ok()) status = RewriteSsts();
    // The manifest that recorded the rewrite still lists the old SSTs.
    if (status.ok()) status = MarkObsolete("MANIFEST-");
    if (status.ok()) status = RotateWalAndManifest();
    if (status.ok()) status = AwaitDeletion();
    if (status.ok()) status = MarkObsolete(".trash");
    if (status.ok()) status = AwaitDeletion();
    if (status.ok()) status = SyncFolder();
    if (status.ok() || !stop_.stop_requested()) return status;
    return rocksdb::Status::Aborted("the server is shutting down; compact again");
  }

 private:
  // A read pins the old state and its files, but only for the length of one call.
  rocksdb::Status PollUntil(const std::function<bool()>& done) const {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    while (!done()) {
      if (std::chrono::steady_clock::now() > deadline || stop_.stop_requested()) {
        return rocksdb::Status::TimedOut("old files are still in use; compact again");
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return rocksdb::Status::OK();
  }

  // Compaction keeps whatever a snapshot can see.
  rocksdb::Status AwaitOlderSnapshots() {
    const uint64_t now = db_.GetLatestSequenceNumber();
    return PollUntil([&] { return OldestVisibleSequence(db_) >= now; });
  }

  // Records that the files which now have `pattern` in their names must be deleted.
  rocksdb::Status MarkObsolete(std::string_view pattern) {
    std::vector<std::string> names;
    rocksdb::Status status = db_.GetEnv()->GetChildren(db_.GetName(), &names);
    for (const std::string& name : names) {
      if (name.find(pattern) != std::string::npos) obsolete_.insert(db_.GetName() + "/" + name);
    }
    return status;
  }

  // Starts a new WAL and a new manifest. A flush does both, provided it has something to write.
  rocksdb::Status RotateWalAndManifest() {
    const rocksdb::Status status = touch_();
    return status.ok() ? db_.Flush({}) : status;
  }

  rocksdb::Status RewriteSsts() {
    rocksdb::CompactRangeOptions options;
    options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
    options.exclusive_manual_compaction = false;  // Or writes would stall behind it.
    std::atomic<bool> cancelled = false;
    const std::stop_callback cancel(stop_, [&cancelled] { cancelled = true; });
    options.canceled = &cancelled;
    // A pass covers the levels in use as it starts. A background compaction that is under way can
    // move an SST below those, and only the next pass finds it there.
    constexpr int kMaxPasses = 4;
    rocksdb::Status status;
    for (int pass = 0; pass < kMaxPasses && status.ok() && UsesObsoleteSst(); ++pass) {
      status = db_.CompactRange(options, nullptr, nullptr);
    }
    return status;
  }

  bool UsesObsoleteSst() {
    std::vector<rocksdb::LiveFileMetaData> ssts;
    db_.GetLiveFilesMetaData(&ssts);
    return std::ranges::any_of(ssts, [this](const rocksdb::LiveFileMetaData& sst) {
      return obsolete_.contains(db_.GetName() + "/" + sst.relative_filename);
    });
  }

  // RocksDB leaves some unused files until its next background job, which an idle store never has:
  // an SST that a Get was the last to use, and a WAL that a crash tore to nothing. It also looks
  // for them whenever deletions are turned back on.
  void DeleteUnusedFiles() {
    if (db_.DisableFileDeletions().ok()) {
      db_.EnableFileDeletions(/*force=*/false).PermitUncheckedError();
    }
  }

  rocksdb::Status AwaitDeletion() {
    rocksdb::Status status = PollUntil([this] {
      DeleteUnusedFiles();
      std::erase_if(obsolete_, [this](const std::string& path) {
        return db_.GetEnv()->FileExists(path).IsNotFound();
      });
      return obsolete_.empty();
    });
    if (status.ok()) return status;
    return rocksdb::Status::TimedOut(*obsolete_.begin() + " is still in use; compact again");
  }

  // Or a power cut could bring the deleted files back.
  rocksdb::Status SyncFolder() {
    std::unique_ptr<rocksdb::Directory> folder;
    const rocksdb::Status status = db_.GetEnv()->NewDirectory(db_.GetName(), &folder);
    return status.ok() ? folder->Fsync() : status;
  }

  rocksdb::DB& db_;
  const std::function<rocksdb::Status()>& touch_;
  const std::stop_token stop_;
  std::set<std::string> obsolete_;
};

}  // namespace

rocksdb::Status PurgeFiles(rocksdb::DB& db, const std::function<rocksdb::Status()>& touch,
                           const std::stop_token& stop) {
  return Purge(db, touch, stop).Run();
}

uint64_t OldestVisibleSequence(rocksdb::DB& db) {
  const uint64_t now = db.GetLatestSequenceNumber();
  uint64_t oldest = 0;  // It stays 0 if there is no snapshot.
  db.GetIntProperty(rocksdb::DB::Properties::kOldestSnapshotSequence, &oldest);
  return oldest == 0 ? now : oldest;
}

}  // namespace scoresheet::rocks
