// The part of RocksDB that the store uses: ordered keys, snapshots and synced batches.

#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/mutex.h"
#include "services/store/rocksdb/change.h"
#include "services/store/rocksdb/high_water_mark.h"
#include "services/store/rocksdb/journal.h"
#include "services/store/rocksdb/keys.h"
#include "services/store/rocksdb/rocks_store.h"

namespace rocksdb {
class DB;
class Snapshot;
}  // namespace rocksdb

namespace scoresheet::rocks {

class RangeIterator;

// Any thread may read, through a View. One thread at a time may call Write and Recover.
class Database {
 public:
  class View;

  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::filesystem::path& path,
                                                        const RocksOptions& options);
  ~Database();

  // Atomic. No view sees the changes before they are synced.
  absl::Status Write(std::vector<Change> changes);

  // After a failed write, only reopening can tell what the WAL holds. This reopens once the disk
  // works again, and the failed write may then appear. Until then it fails, and reads continue.
  absl::Status Recover();
  bool needs_recovery() const { return needs_recovery_; }

  // As Store::Compact. Any thread may call it.
  absl::Status Compact();

  // Makes the folder `path`, with a database that holds all that was written. Any thread may call.
  absl::Status Checkpoint(const std::filesystem::path& path);

  // Reads every file of a checkpoint against RocksDB's own checksums.
  static absl::Status VerifyCheckpoint(const std::filesystem::path& path);

 private:
  Database(std::string path, const RocksOptions& options);

  absl::Status WriteLocked(std::vector<Change> changes, size_t journal_bytes)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(write_mutex_);
  absl::Status EmptyJournal();
  absl::Status Start(bool create) const;
  absl::Status ProbeDisk() const;
  std::shared_lock<std::shared_mutex> LockToRead() const;

  const std::string path_;
  rocksdb::Env* const env_;
  const size_t journal_bytes_;
  const std::stop_token shutdown_;
  HighWaterMark acknowledged_;
  std::atomic<bool> needs_recovery_ = false;

  std::string write_failure_ ABSL_GUARDED_BY(write_mutex_);  // Why it needs recovery.
  Mutex write_mutex_;                                        // A compaction writes too.
  Mutex compaction_mutex_;  // One at a time, so that each can tell which files must go.

  // Held exclusively to replace the two below. Not annotated: a View carries its shared lock out
  // of the function that took it, which the analysis cannot follow.
  mutable std::shared_mutex restart_mutex_;
  mutable std::unique_ptr<rocksdb::DB> db_;   // Null after a restart that failed.
  mutable std::unique_ptr<Journal> journal_;  // Of `db_`, and replaced with it.
};

// Reads the database. Keep it briefly, and only one on a thread.
class Database::View {
 public:
  // Returns whether to continue.
  using Visitor = std::function<absl::StatusOr<bool>(std::string_view key, std::string_view value)>;

  explicit View(const Database& database);
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View();

  // From now on this view sees no new writes.
  void Freeze() const;

  // Freezes the view, and promises that each kind of key will be asked for in rising order, with
  // few gaps. `Get` then steps an iterator, which costs a fraction of a lookup.
  void BeginWalk() const;
  bool walking() const { return walking_; }

  // Getting a block freezes the view. A scan does not see what the journal adds to blocks.
  absl::StatusOr<std::optional<std::string>> Get(std::string_view key) const;
  absl::Status Scan(const KeyRange& range, const Visitor& visit) const;

  // The highest number among the keys of matches or of feed groups, or 0.
  absl::StatusOr<uint64_t> LastNumber(const KeyRange& range) const;

 private:
  bool StepTo(std::string_view key, std::string& value) const;

  std::shared_lock<std::shared_mutex> lock_;
  rocksdb::DB* const db_;
  const Journal* const journal_;
  mutable const rocksdb::Snapshot* snapshot_ = nullptr;
  mutable bool walking_ = false;
  mutable std::map<char, std::unique_ptr<RangeIterator>> walks_;  // By the kind of key.
};

}  // namespace scoresheet::rocks
