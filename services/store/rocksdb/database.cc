#include "services/store/rocksdb/database.h"

#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/write_batch.h>

#include <charconv>
#include <mutex>
#include <utility>
#include <vector>

#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/store/rocksdb/purge.h"
#include "services/store/rocksdb/tuning.h"
#include "services/store/rocksdb/wal_tail.h"

namespace scoresheet::rocks {

// An iterator, and the bounds that it points to.
class RangeIterator {
 public:
  RangeIterator(rocksdb::DB& db, const rocksdb::Snapshot* snapshot, KeyRange range)
      : range_(std::move(range)) {
    rocksdb::ReadOptions options;
    options.snapshot = snapshot;
    options.iterate_lower_bound = &begin_;
    options.iterate_upper_bound = &end_;
    iterator_.reset(db.NewIterator(options));
  }

  rocksdb::Iterator* operator->() const { return iterator_.get(); }

 private:
  const KeyRange range_;
  const rocksdb::Slice begin_ = range_.begin;
  const rocksdb::Slice end_ = range_.end;
  std::unique_ptr<rocksdb::Iterator> iterator_;
};

namespace {

absl::Status FromRocks(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  if (status.IsCorruption()) return Damaged("the database is damaged: {}", status.ToString());
  return absl::UnavailableError(status.ToString());
}

// The outcome of opening a database that should exist.
absl::Status FromOpening(rocksdb::Env& env, const std::string& folder,
                         const rocksdb::Status& status) {
  if (status.IsPathNotFound() || env.FileExists(folder + "/CURRENT").IsNotFound()) {
    return Damaged("the database is damaged: it has lost a file: {}", status.ToString());
  }
  return FromRocks(status);
}

absl::Status Closed() {
  return absl::UnavailableError("the database could not be reopened after its disk failed");
}

rocksdb::Status AddTo(rocksdb::WriteBatch& batch, const Change& change) {
  if (change.kind == Change::Kind::kPut) return batch.Put(change.key, change.value);
  if (change.kind == Change::Kind::kDelete) return batch.Delete(change.key);
  return batch.Merge(change.key, change.value);
}

rocksdb::Status WriteSynced(rocksdb::DB& db, const std::vector<Change>& changes) {
  constexpr size_t kFramingBytes = 12;
  size_t bytes = kFramingBytes;
  for (const Change& change : changes)
    bytes += kFramingBytes + change.key.size() + change.value.size();
  rocksdb::WriteBatch batch(bytes);
  for (const Change& change : changes) {
    if (rocksdb::Status status = AddTo(batch, change); !status.ok()) return status;
  }
  rocksdb::WriteOptions options;
  options.sync = true;
  return db.Write(options, &batch);
}

// The name of the newest write-ahead log, which is the only one that a crash can tear, or "".
// It deletes empty logs, since each start leaves one and RocksDB keeps them until it next flushes.
absl::StatusOr<std::string> NewestWal(rocksdb::Env& env, const std::string& folder) {
  std::vector<rocksdb::Env::FileAttributes> files;
  RETURN_IF_ERROR(FromRocks(env.GetChildrenFileAttributes(folder, &files)));
  std::string newest;
  uint64_t newest_number = 0;
  for (const auto& [name, size] : files) {
    uint64_t number = 0;
    const char* suffix = std::from_chars(name.data(), name.data() + name.size(), number).ptr;
    if (number == 0 || std::string_view(suffix) != ".log") continue;
    if (size == 0) {
      RETURN_IF_ERROR(FromRocks(env.DeleteFile(fmt::format("{}/{}", folder, name))));
    } else if (number > newest_number) {
      newest = name;
      newest_number = number;
    }
  }
  return newest;
}

// RocksDB leaves it for the next start, which a command may never be followed by.
void EmptyTrash(rocksdb::Env& env, const std::string& folder) {
  std::vector<std::string> names;
  env.GetChildren(folder, &names).PermitUncheckedError();
  for (const std::string& name : names) {
    if (name.ends_with(".trash"))
      env.DeleteFile(fmt::format("{}/{}", folder, name)).PermitUncheckedError();
  }
}

// It changes nothing, so that a file which was moved away can still be put back.
absl::Status CheckReaches(rocksdb::Env& env, const std::string& folder, const HighWaterMark& mark) {
  const uint64_t acknowledged = mark.Read();
  if (acknowledged == 0) return absl::OkStatus();
  rocksdb::Options options = TunedOptions();
  options.env = &env;
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
  rocksdb::DB* db = nullptr;
  const rocksdb::Status status = rocksdb::DB::OpenForReadOnly(options, folder, &db);
  const std::unique_ptr<rocksdb::DB> opened(db);
  RETURN_IF_ERROR(FromOpening(env, folder, status));
  if (opened->GetLatestSequenceNumber() >= acknowledged) return absl::OkStatus();
  return Damaged(
      "the database is damaged: its write-ahead log (*.log) is missing or cut short, and has lost "
      "acknowledged writes. Put it back or restore a backup; to go on without them, delete {}",
      mark.path());
}

// Refuses a WAL that has lost more than a torn last write, and cuts that off.
absl::Status PrepareWal(rocksdb::Env& env, const std::string& folder) {
  ASSIGN_OR_RETURN(const std::string name, NewestWal(env, folder));
  const std::string path = folder + "/" + name;
  std::string log;
  if (!name.empty()) RETURN_IF_ERROR(FromRocks(rocksdb::ReadFileToString(&env, path, &log)));
  const absl::StatusOr<size_t> size = SizeWithoutTornTail(log);
  RETURN_IF_ERROR(Within(name, size.status()));
  RETURN_IF_ERROR(CheckReaches(env, folder, HighWaterMark(env, folder)));
  if (*size == log.size()) return absl::OkStatus();

  std::unique_ptr<rocksdb::WritableFile> file;
  RETURN_IF_ERROR(FromRocks(env.ReopenWritableFile(path, &file, {})));
  RETURN_IF_ERROR(FromRocks(file->Truncate(*size)));
  RETURN_IF_ERROR(FromRocks(file->Fsync()));
  return FromRocks(file->Close());
}

absl::StatusOr<std::unique_ptr<Journal>> LoadJournal(rocksdb::DB& db) {
  auto journal = std::make_unique<Journal>();
  const RangeIterator it(db, nullptr, keys::WholeJournal());
  for (it->SeekToFirst(); it->Valid(); it->Next()) {
    RETURN_IF_ERROR(journal->Load(it->key().ToStringView(), it->value().ToStringView()));
  }
  RETURN_IF_ERROR(FromRocks(it->status()));
  return journal;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const std::filesystem::path& path,
                                                         const RocksOptions& options) {
  std::unique_ptr<Database> database(new Database(path.string(), options));
  if (options.create) {
    RETURN_IF_ERROR(FromRocks(database->env_->CreateDirIfMissing(database->path_)));
  }
  RETURN_IF_ERROR(database->Start(options.create));
  return database;
}

Database::Database(std::string path, const RocksOptions& options)
    : path_(std::move(path)),
      env_(options.env != nullptr ? options.env : rocksdb::Env::Default()),
      journal_bytes_(options.journal_bytes),
      shutdown_(options.shutdown),
      acknowledged_(*env_, path_) {}

Database::~Database() {
  // This only spares the next start from reading the logs, so its failure loses nothing.
  if (db_ != nullptr && !needs_recovery_ && EmptyJournal().ok() && db_->Flush({}).ok()) {
    acknowledged_.Remove();
  }
  if (db_ == nullptr) return;
  db_.reset();
  EmptyTrash(*env_, path_);
}

absl::Status Database::Start(bool create) const {
  RETURN_IF_ERROR(PrepareWal(*env_, path_));
  rocksdb::Options options = TunedOptions();
  options.env = env_;
  options.create_if_missing = create;
  GiveWayToCommits(options);
  rocksdb::DB* db = nullptr;
  const rocksdb::Status status = rocksdb::DB::Open(options, path_, &db);
  std::unique_ptr<rocksdb::DB> opened(db);
  RETURN_IF_ERROR(create ? FromRocks(status) : FromOpening(*env_, path_, status));
  ASSIGN_OR_RETURN(journal_, LoadJournal(*opened));
  db_ = std::move(opened);
  return absl::OkStatus();
}

absl::Status Database::Write(std::vector<Change> changes) {
  const MutexLock lock(write_mutex_);
  return WriteLocked(std::move(changes), journal_bytes_);
}

absl::Status Database::WriteLocked(std::vector<Change> changes, size_t journal_bytes) {
  if (needs_recovery_) {
    return absl::UnavailableError("the disk failed an earlier write: " + write_failure_);
  }
  const Journal::Version version = db_->GetLatestSequenceNumber() + 1;
  const rocksdb::Status status =
      WriteSynced(*db_, journal_->Stage(std::move(changes), version, journal_bytes));
  needs_recovery_ = !status.ok();
  if (!status.ok()) write_failure_ = status.ToString();
  RETURN_IF_ERROR(FromRocks(status));
  acknowledged_.Raise(db_->GetLatestSequenceNumber());
  journal_->Forget(OldestVisibleSequence(*db_));
  return absl::OkStatus();
}

absl::Status Database::EmptyJournal() {
  const MutexLock lock(write_mutex_);
  // Retiring records writes one more, which marks their blocks as complete.
  while (!journal_->empty()) RETURN_IF_ERROR(WriteLocked({}, /*journal_bytes=*/0));
  return absl::OkStatus();
}

absl::Status Database::Recover() {
  {
    const std::shared_lock lock(restart_mutex_);
    RETURN_IF_ERROR(ProbeDisk());
  }
  const std::unique_lock lock(restart_mutex_);
  db_.reset();
  RETURN_IF_ERROR(Start(/*create=*/false));
  needs_recovery_ = false;
  return absl::OkStatus();
}

absl::Status Database::Compact() {
  const MutexLock compaction_lock(compaction_mutex_);
  const std::shared_lock lock(restart_mutex_);
  if (db_ == nullptr) return Closed();
  RETURN_IF_ERROR(EmptyJournal());  // It may hold the events of a match that was removed.
  const auto touch = [this] {
    const absl::Status status = Write({{Change::Kind::kDelete, keys::Unused()}});
    return status.ok() ? rocksdb::Status::OK()
                       : rocksdb::Status::IOError(std::string(MessageOf(status)));
  };
  return FromRocks(PurgeFiles(*db_, touch, shutdown_));
}

absl::Status Database::Checkpoint(const std::filesystem::path& path) {
  const MutexLock compaction_lock(
      compaction_mutex_);  // A compaction waits for files to be deleted.
  const std::shared_lock lock(restart_mutex_);
  if (db_ == nullptr) return Closed();
  rocksdb::Checkpoint* checkpoint = nullptr;
  RETURN_IF_ERROR(FromRocks(rocksdb::Checkpoint::Create(db_.get(), &checkpoint)));
  return FromRocks(
      std::unique_ptr<rocksdb::Checkpoint>(checkpoint)->CreateCheckpoint(path.string()));
}

absl::Status Database::VerifyCheckpoint(const std::filesystem::path& path) {
  RETURN_IF_ERROR(PrepareWal(*rocksdb::Env::Default(), path));  // It was copied in mid-write.
  rocksdb::DB* db = nullptr;
  RETURN_IF_ERROR(FromRocks(rocksdb::DB::OpenForReadOnly(TunedOptions(), path, &db)));
  return FromRocks(std::unique_ptr<rocksdb::DB>(db)->VerifyChecksum());
}

// A restart writes out all that is in memory. One that failed would stop reads too.
absl::Status Database::ProbeDisk() const {
  uint64_t needed = 0;
  if (db_ != nullptr) db_->GetIntProperty(rocksdb::DB::Properties::kCurSizeAllMemTables, &needed);
  needed += limits::kMiB;
  if (uint64_t available = 0; env_->GetFreeSpace(path_, &available).ok() && available < needed) {
    return absl::UnavailableError(fmt::format(
        "no space left: {} bytes are free, and writes resume at {}", available, needed));
  }
  const std::string probe = path_ + "/PROBE";
  const rocksdb::Status status =
      rocksdb::WriteStringToFile(env_, "probe", probe, /*should_sync=*/true);
  env_->DeleteFile(probe).PermitUncheckedError();
  return FromRocks(status);
}

// Readers retry a failed restart. No write would get that far, since each begins with a read.
std::shared_lock<std::shared_mutex> Database::LockToRead() const {
  if (std::shared_lock lock(restart_mutex_); db_ != nullptr) return lock;
  {
    const std::unique_lock lock(restart_mutex_);
    if (db_ == nullptr && ProbeDisk().ok()) Start(/*create=*/false).IgnoreError();
  }
  return std::shared_lock(restart_mutex_);
}

Database::View::View(const Database& database)
    : lock_(database.LockToRead()), db_(database.db_.get()), journal_(database.journal_.get()) {}

Database::View::~View() {
  walks_.clear();
  if (snapshot_ != nullptr) db_->ReleaseSnapshot(snapshot_);
}

void Database::View::Freeze() const {
  if (db_ != nullptr && snapshot_ == nullptr) snapshot_ = db_->GetSnapshot();
}

void Database::View::BeginWalk() const {
  Freeze();
  walking_ = true;
}

// False for a key that is absent or cannot be read: a lookup then tells which.
bool Database::View::StepTo(std::string_view key, std::string& value) const {
  std::unique_ptr<RangeIterator>& walk = walks_[key.front()];
  if (walk == nullptr) walk = std::make_unique<RangeIterator>(*db_, snapshot_, keys::Like(key));
  const RangeIterator& it = *walk;
  const auto found = [&] { return it->Valid() && it->key() == key; };
  if (it->Valid()) it->Next();
  if (!found()) it->Seek(key);
  if (found()) value = it->value().ToStringView();
  return found();
}

absl::StatusOr<std::optional<std::string>> Database::View::Get(std::string_view key) const {
  if (db_ == nullptr) return Closed();
  if (keys::IsBlock(key)) Freeze();
  rocksdb::ReadOptions options;
  options.snapshot = snapshot_;
  std::string value;
  if (!walking_ || !StepTo(key, value)) {
    const rocksdb::Status status = db_->Get(options, key, &value);
    if (status.IsNotFound()) return std::nullopt;
    RETURN_IF_ERROR(FromRocks(status));
  }
  if (!keys::IsBlock(key)) return value;
  return journal_->Complete(key, std::move(value), snapshot_->GetSequenceNumber());
}

absl::Status Database::View::Scan(const KeyRange& range, const Visitor& visit) const {
  if (db_ == nullptr) return Closed();
  if (range.begin >= range.end) return absl::OkStatus();
  const RangeIterator it(*db_, snapshot_, range);
  for (it->Seek(range.begin); it->Valid(); it->Next()) {
    ASSIGN_OR_RETURN(const bool more, visit(it->key().ToStringView(), it->value().ToStringView()));
    if (!more) break;
  }
  return FromRocks(it->status());
}

absl::StatusOr<uint64_t> Database::View::LastNumber(const KeyRange& range) const {
  if (db_ == nullptr) return Closed();
  const RangeIterator it(*db_, snapshot_, range);
  it->SeekToLast();
  RETURN_IF_ERROR(FromRocks(it->status()));
  return it->Valid() ? keys::NumberIn(it->key().ToStringView()) : 0;
}

}  // namespace scoresheet::rocks
